/** Whoever does the load and the drain: this process, or workers on other machines. */
@NullMarked
package io.lagdrill.runtime.fleet;

import org.jspecify.annotations.NullMarked;
