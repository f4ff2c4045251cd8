/**
 * Holds a message's value as a tree, whatever its format, and compiles a tree to a writer of bytes.
 */
@NullMarked
package io.lagdrill.drill.value;

import org.jspecify.annotations.NullMarked;
