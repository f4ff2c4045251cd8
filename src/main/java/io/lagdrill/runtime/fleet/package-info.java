/**
 * This package carries out the engine's orders, either in this process ({@link LocalExecutor}) or
 * on worker processes ({@link RemoteExecutor} and {@link Worker}).
 *
 * <p>The coordinator and its workers communicate only through Kafka:
 *
 * <ol>
 *   <li>The coordinator publishes a {@link CoordinatorMessage} on the run's control topic several
 *       times a second. It holds each worker's whole order, so a lost or repeated message is
 *       harmless.
 *   <li>A worker whose drill matches the {@link DrillFingerprint} joins a consumer group on an
 *       empty topic. The fraction of the partitions that Kafka assigns to it is its share of the
 *       work.
 *   <li>The worker answers each message with a {@link WorkerReport} of its assignment and its
 *       cumulative tally.
 *   <li>An order is a lease: a worker stops when the coordinator has not confirmed any of its
 *       reports within the order's expiry. When a worker dies, the group rebalances and the others
 *       take over its share.
 * </ol>
 */
@NullMarked
package io.lagdrill.runtime.fleet;

import org.jspecify.annotations.NullMarked;
