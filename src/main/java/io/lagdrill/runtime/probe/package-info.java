/** Reads signals from the servers. */
@NullMarked
package io.lagdrill.runtime.probe;

import org.jspecify.annotations.NullMarked;
