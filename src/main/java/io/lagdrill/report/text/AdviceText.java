package io.lagdrill.report.text;

import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.capacity.IndexGrowth;
import io.lagdrill.analysis.capacity.SpeedCurve;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.drill.SinkMode;
import io.lagdrill.journal.LockWait;
import java.util.Optional;

/**
 * Says what to change about each thing that can limit a drain. A risk about that limit gives the
 * same advice.
 */
public final class AdviceText {
  static final String FOR_CLIENT =
      "Spread the drill over more machines with `workers`, or use a larger one. Until then, the"
          + " measured rates are a lower bound on what the servers can do.";

  private static final int BATCH_FACTOR = 4;

  private AdviceText() {}

  /** Returns the first thing to change for a group to recover faster. */
  public static String of(RunView view, DrainFit fit) {
    String group = fit.group();
    int consumers = fit.consumerShares().size();
    int partitions = view.drill().partitionsOf(group);
    return switch (fit.bottleneck()) {
      case WORK ->
          "Run %s with %d consumers, since it has partitions to spare, or cut the work for each message."
              .formatted(group, Math.min(partitions, 2 * consumers));
      case PARTITIONS ->
          "Give the topics of %s twice as many partitions and run it with %d consumers, or cut the work for each message. More consumers alone would get no partition."
              .formatted(group, 2 * consumers);
      case HOT_PARTITION ->
          forHotPartition(fit.distribution().hotPartition().orElseThrow().topic());
      case DATABASE ->
          forDatabase(group, view.sink(group).mode().batching(), view.sink(group).batch());
      case TABLE_SIZE -> forSlowdown(group, fit.curve());
      case LOCKS, DEADLOCKS ->
          forLocks(
              group, fit.bottleneck() == Bottleneck.DEADLOCKS, view.disturbances().mainLock(group));
      case QUOTA -> forQuota("consumer_byte_rate");
      case GUARD ->
          fit.guards().isEmpty()
              ? "The timeline says which. Raise that guard's threshold, or postgres.disk_budget, if"
                  + " the servers can bear more."
              : "Raise that guard's threshold if the servers can bear more. If they cannot, this is"
                  + " the rate to plan with, and more consumers or brokers will not help.";
      case MAX_RATE ->
          "Raise max_rate of %s if the servers can bear more. Until then, more consumers or brokers will not help."
              .formatted(group);
      case BROKER_DISK -> "Compress the topics, and add brokers or faster disks.";
      case FETCH ->
          "Raise max.partition.fetch.bytes and fetch.max.bytes of %s, and check the network to the brokers."
              .formatted(group);
      case CLIENT -> FOR_CLIENT;
      case APPLICATION ->
          "lagdrill cannot see into %s, so profile it while it drains, or drill it with more instances."
              .formatted(group);
    };
  }

  static String forDatabase(String group, SinkMode.Batching batching, int batch) {
    String firstStep =
        switch (batching) {
          case ONE_MESSAGE ->
              "Write %s in batches (sink.mode: batch), since it now commits every message."
                  .formatted(group);
          case CONFIGURED ->
              "Try a sink.batch of %d for %s, and drop the indexes and triggers that it does not need."
                  .formatted(BATCH_FACTOR * batch, group);
          case BULK ->
              "COPY is already the fastest way to write, so give the database faster storage.";
        };
    return firstStep + " Then add consumers while the rate still rises; past that, shard.";
  }

  static String forHotPartition(String topic) {
    return "Give %s a finer key, or salt its hot keys. More partitions or consumers do not help: one consumer reads each key, and old messages do not move."
        .formatted(topic);
  }

  static String forLocks(String group, boolean deadlocks, Optional<LockWait> lock) {
    if (lock.filter(it -> it.holder() == null).isPresent()) {
      return "Find the session outside the drill that holds the lock (pg_blocking_pids names it),"
          + " and shorten its transactions. More consumers would only wait longer.";
    }
    return deadlocks
        ? "Run %s with 1 consumer, or with a sink.batch of 1, so that no two transactions take the same locks in a different order. To go faster than that, key the topic by the row that a message changes, so that each row has one writer."
            .formatted(group)
        : "Give each row one writer: make :partition part of the key of the rows that %s changes and add them up when reading, or key the topic by the row. More consumers or larger batches would only wait longer."
            .formatted(group);
  }

  static String forSlowdown(String group, SpeedCurve curve) {
    IndexGrowth indexes = curve.indexes();
    if (!curve.slowdown().isLinear() && indexes != null) {
      return (indexes.bytes() > indexes.bufferBytes()
              ? "Raise shared_buffers, which the indexes have outgrown, or make"
              : "Make")
          + " the indexes cheaper: drop those that %s does not need, use keys that rise with time instead of random ones, or partition the table."
              .formatted(group);
    }
    return "Run EXPLAIN ANALYZE on the statement of %s against a full table. Add the index that it lacks, or keep a running total instead of reading earlier rows. More consumers will not stop the slowdown."
        .formatted(group);
  }

  static String forQuota(String quota) {
    return "Raise the %s or request_percentage quota of this client or user; `kafka-configs.sh --describe --entity-type clients`, or users, shows it. More brokers are not the fix."
        .formatted(quota);
  }
}
