/** Reads a stored run: its phases, its recoveries, its faults and slices of its time series. */
@NullMarked
package io.lagdrill.analysis.run;

import org.jspecify.annotations.NullMarked;
