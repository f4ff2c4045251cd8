/** Compares runs, and finds regressions. */
@NullMarked
package io.lagdrill.analysis.compare;

import org.jspecify.annotations.NullMarked;
