/** Consumers that write to Postgres exactly once, behind a pool and a breaker. */
@NullMarked
package io.lagdrill.runtime.drain;

import org.jspecify.annotations.NullMarked;
