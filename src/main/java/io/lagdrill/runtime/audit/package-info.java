/**
 * Compares the messages that the brokers acknowledged with those that are stored in Postgres or
 * still wait in Kafka, and counts what was lost, duplicated, reordered or corrupted.
 */
@NullMarked
package io.lagdrill.runtime.audit;

import org.jspecify.annotations.NullMarked;
