/** Sends HTTP requests without showing their credentials. */
@NullMarked
package io.lagdrill.infra.http;

import org.jspecify.annotations.NullMarked;
