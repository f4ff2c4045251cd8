/** Consumers that write to Postgres exactly once, behind a pool and a breaker. */
@NullMarked
package io.lagdrill.drain;

import org.jspecify.annotations.NullMarked;
