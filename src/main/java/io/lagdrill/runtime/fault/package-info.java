/** Breaks things on purpose, and always takes it back. */
@NullMarked
package io.lagdrill.runtime.fault;

import org.jspecify.annotations.NullMarked;
