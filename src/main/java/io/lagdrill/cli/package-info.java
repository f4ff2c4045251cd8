/** Commands, wiring and exit codes. */
@NullMarked
package io.lagdrill.cli;

import org.jspecify.annotations.NullMarked;
