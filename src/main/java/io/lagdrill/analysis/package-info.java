/** The verdict, capacity and risks of a run, worked out from its directory alone. */
@NullMarked
package io.lagdrill.analysis;

import org.jspecify.annotations.NullMarked;
