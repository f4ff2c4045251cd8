/** Real Kafka brokers and a real PostgreSQL, as child processes that never outlive lagdrill. */
@NullMarked
package io.lagdrill.sandbox;

import org.jspecify.annotations.NullMarked;
