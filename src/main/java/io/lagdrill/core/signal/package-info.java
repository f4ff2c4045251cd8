/** Declares the signals and gauges that a drill measures, and the readings taken of them. */
@NullMarked
package io.lagdrill.core.signal;

import org.jspecify.annotations.NullMarked;
