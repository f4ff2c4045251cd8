/** Defines the two exceptions that end a command with a message instead of a stack trace. */
@NullMarked
package io.lagdrill.core.error;

import org.jspecify.annotations.NullMarked;
