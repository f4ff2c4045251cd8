/**
 * This package combines tallies, lag and signal readings into the sample that the engine receives
 * each second.
 */
@NullMarked
package io.lagdrill.runtime.sampler;

import org.jspecify.annotations.NullMarked;
