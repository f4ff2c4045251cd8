/** Lists the points of a sweep, and picks the one to recommend. */
@NullMarked
package io.lagdrill.analysis.sweep;

import org.jspecify.annotations.NullMarked;
