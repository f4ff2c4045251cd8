/** Parses and formats counts, sizes, rates, shares and durations as people type and read them. */
@NullMarked
package io.lagdrill.core.unit;

import org.jspecify.annotations.NullMarked;
