/** Reads the team's own topics, without a group, for samples and for the mirror. */
@NullMarked
package io.lagdrill.runtime.source;

import org.jspecify.annotations.NullMarked;
