/** Holds the small utilities that other packages share: JSON, maps, clocks and threads. */
@NullMarked
package io.lagdrill.core;

import org.jspecify.annotations.NullMarked;
