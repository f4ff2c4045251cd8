/** Finds the risks that a run shows. */
@NullMarked
package io.lagdrill.analysis.risk;

import org.jspecify.annotations.NullMarked;
