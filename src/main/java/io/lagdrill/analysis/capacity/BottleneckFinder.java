package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.analysis.run.TimeBreakdown;
import io.lagdrill.analysis.run.TimeBreakdown.Activity;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.TimeSeries;
import java.util.List;
import java.util.Optional;

/** Finds what limited a group in one recovery, from where its consumers' time went. */
public record BottleneckFinder(
    RunView view, RecoveryResult recovery, PartitionDistribution distribution, int consumers) {
  /** The clients are the bottleneck from this CPU utilization on. */
  public static final double CPU_BOUND = 0.8;

  /** The brokers' disks are the bottleneck from this utilization on. */
  public static final double DISK_BOUND = 0.9;

  /** Locks, a quota or idle consumers are the limit if they take this share of the time. */
  private static final double MIN_WAIT_SHARE = 0.25;

  /** A group that drains at this share of its cap is limited by the cap. */
  private static final double AT_CAP_SHARE = 0.85;

  /** Consumers that work or write for less than this share of their time are waiting to fetch. */
  private static final double MIN_BUSY_SHARE = 0.6;

  /** A guard can be throttling while its signal is within this share of its threshold. */
  private static final double GUARD_MARGIN = 0.2;

  /** The growth of the tables is the limit if it made a message take this many times as long. */
  private static final double MIN_SLOWDOWN = 1.5;

  private String group() {
    return recovery.group();
  }

  /**
   * Returns the locks or the quota that the group spent much of some seconds waiting for, if it
   * did.
   */
  Optional<Bottleneck> waitedFor(SeriesSlice rows) {
    TimeBreakdown time = TimeBreakdown.of(view, group(), rows, consumers);
    boolean deadlocks = rows.count(GroupTally.Counter.DEADLOCKS, group()) > 0;
    double locked =
        deadlocks ? time.share(Activity.LOCKS, Activity.RETRYING) : time.share(Activity.LOCKS);
    double throttled = time.share(Activity.THROTTLED);
    if (Math.max(locked, throttled) < Math.max(MIN_WAIT_SHARE, time.share(Activity.CAPPED))) {
      return Optional.empty();
    }
    return Optional.of(
        throttled > locked
            ? Bottleneck.QUOTA
            : deadlocks ? Bottleneck.DEADLOCKS : Bottleneck.LOCKS);
  }

  /** Returns what set the group's rate in seconds in which all of its consumers had a backlog. */
  Bottleneck ofRate(SeriesSlice rows) {
    SeriesSlice capped = rows.where(this::atCap);
    if (capped.size() * 2 >= rows.size()) {
      double maxRate = view.settings(group()).orElseThrow().maxRate();
      return capped.median(TimeSeries.cap(group())).orElse(0) < maxRate * 0.99
          ? Bottleneck.GUARD
          : Bottleneck.MAX_RATE;
    }
    if (view.drill().group(group()).isExternal()) {
      return Bottleneck.APPLICATION;
    }
    TimeBreakdown time = TimeBreakdown.of(view, group(), rows, consumers);
    double work = time.share(Activity.WORK);
    boolean busy = work + time.writing() >= MIN_BUSY_SHARE * (1 - time.share(Activity.IDLE));
    if (busy && work > time.writing()) {
      return moreConsumersGetPartitions() ? Bottleneck.WORK : Bottleneck.PARTITIONS;
    }
    if (rows.mean(Signal.CLIENT_CPU.key()).orElse(0) >= CPU_BOUND) {
      return Bottleneck.CLIENT;
    }
    if (busy) {
      return Bottleneck.DATABASE;
    }
    return rows.mean(Signal.BROKER_IO_UTIL.key()).orElse(0) >= DISK_BOUND
        ? Bottleneck.BROKER_DISK
        : Bottleneck.FETCH;
  }

  private boolean moreConsumersGetPartitions() {
    return distribution.sharesAfterRebalance(view.drill().partitionsOf(group())).size() > consumers;
  }

  /**
   * Returns what to change first, which can be something that lies behind the rate's bottleneck.
   */
  Bottleneck ofRecovery(Bottleneck ofRate, SeriesSlice allRows, Slowdown slowdown) {
    if (ofRate.isCap() || ofRate.isBursty()) {
      return ofRate;
    }
    if (distribution.hotPartition().isPresent()
        && TimeBreakdown.of(view, group(), allRows, consumers).share(Activity.IDLE)
            >= MIN_WAIT_SHARE) {
      return Bottleneck.HOT_PARTITION;
    }
    return ofRate != Bottleneck.APPLICATION && slowdown.exceeds(MIN_SLOWDOWN)
        ? Bottleneck.TABLE_SIZE
        : ofRate;
  }

  boolean atCap(int row) {
    return view.value(Signal.DRAIN_RATE.key(group()), row)
        >= AT_CAP_SHARE * view.value(TimeSeries.cap(group()), row);
  }

  /**
   * Returns the guards that can have capped the drain in some seconds. A run stores only the lowest
   * cap and not who set it, so these are the guards whose signal was near or past its threshold.
   */
  List<Guard> throttlingGuards(SeriesSlice rows) {
    return view.drill().guards().stream()
        .filter(
            guard -> guard.then() == Guard.Action.THROTTLE_DRAIN && guard.watches(recovery.phase()))
        .filter(guard ->
            rows.values(guard.when().signal())
                .anyMatch(value -> nearThreshold(guard.when(), value)))
        .toList();
  }

  private static boolean nearThreshold(Guard.Condition when, double value) {
    double margin = GUARD_MARGIN * Math.abs(when.threshold().limit());
    return when.threshold().holds(when.firesAbove() ? value + margin : value - margin);
  }
}
