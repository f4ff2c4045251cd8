/** Combines tallies, lag and signal readings into the sample that the engine gets each second. */
@NullMarked
package io.lagdrill.runtime.sampler;

import org.jspecify.annotations.NullMarked;
