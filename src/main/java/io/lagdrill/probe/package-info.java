/** Reads signals from the servers. */
@NullMarked
package io.lagdrill.probe;

import org.jspecify.annotations.NullMarked;
