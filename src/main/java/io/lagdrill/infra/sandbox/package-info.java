/** Runs real Kafka brokers and a real PostgreSQL as child processes that never outlive lagdrill. */
@NullMarked
package io.lagdrill.infra.sandbox;

import org.jspecify.annotations.NullMarked;
