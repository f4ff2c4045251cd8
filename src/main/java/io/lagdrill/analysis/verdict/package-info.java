/** Checks a run against its budgets, its audit and its expectations, and gives the verdict. */
@NullMarked
package io.lagdrill.analysis.verdict;

import org.jspecify.annotations.NullMarked;
