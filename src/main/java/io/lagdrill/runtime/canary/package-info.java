/** Runs the canaries and measures their latency. */
@NullMarked
package io.lagdrill.runtime.canary;

import org.jspecify.annotations.NullMarked;
