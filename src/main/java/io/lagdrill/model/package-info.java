/** A simulated cluster, against which hours of drill run in moments. */
@NullMarked
package io.lagdrill.model;

import org.jspecify.annotations.NullMarked;
