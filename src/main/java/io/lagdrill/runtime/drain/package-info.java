/**
 * Runs the Kafka consumers that drain the backlog. {@code ConsumerGroups} keeps a {@code
 * ConsumerPool} for each group. Each consumer polls on one thread, and hands batches to the group's
 * {@code SinkWriter} on another.
 */
@NullMarked
package io.lagdrill.runtime.drain;

import org.jspecify.annotations.NullMarked;
