/** The two ways in which a command ends early without a stack trace. */
@NullMarked
package io.lagdrill.core.error;

import org.jspecify.annotations.NullMarked;
