/**
 * Computes the verdict, capacity and risks of a run from its directory alone. The results are
 * values, and {@code report} puts them into words.
 */
@NullMarked
package io.lagdrill.analysis;

import org.jspecify.annotations.NullMarked;
