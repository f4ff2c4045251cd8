/** Puts results into sentences, and lays them out for a terminal. */
@NullMarked
package io.lagdrill.report.text;

import org.jspecify.annotations.NullMarked;
