/** The run directory: written as the run goes, and readable after a kill. */
@NullMarked
package io.lagdrill.journal;

import org.jspecify.annotations.NullMarked;
