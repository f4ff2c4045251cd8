/** A simulated cluster, against which hours of drill run in moments. */
@NullMarked
package io.lagdrill.engine.simulation;

import org.jspecify.annotations.NullMarked;
