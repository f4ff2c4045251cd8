/** Small utilities that every other package uses: JSON, clocks and threads. */
@NullMarked
package io.lagdrill.core;

import org.jspecify.annotations.NullMarked;
