package io.lagdrill.report.text;

import static java.util.stream.Collectors.joining;

import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.capacity.PartitionDistribution;
import io.lagdrill.analysis.capacity.Slowdown;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.analysis.run.TimeBreakdown;
import io.lagdrill.analysis.run.TimeBreakdown.Activity;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.journal.LockWait;
import io.lagdrill.journal.PartitionRow;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Names what limited a group, and says where its time went. */
public final class LimitText {
  private static final double MIN_LISTED_SHARE = 0.02;

  private LimitText() {}

  /** Names the guard, lock, quota or resource, as the end of "was limited by". */
  public static String of(RunView view, DrainFit fit) {
    String group = fit.group();
    List<String> guards =
        fit.guards().stream().map(guard -> '"' + guard.when().text() + '"').distinct().toList();
    return switch (fit.bottleneck()) {
      case GUARD ->
          guards.isEmpty()
              ? "a guard or disk protection"
              : "the guard " + String.join(" or ", guards);
      case LOCKS -> lock(group, view.disturbances().mainLock(group));
      case DEADLOCKS -> "deadlocks over " + lock(group, view.disturbances().mainLock(group));
      case HOT_PARTITION -> hotPartition(fit.distribution());
      case TABLE_SIZE -> "the growth of its tables: " + slowdown(group, fit.curve().slowdown());
      case DATABASE, BROKER_DISK, QUOTA, FETCH, CLIENT, APPLICATION, WORK, PARTITIONS, MAX_RATE ->
          CapacityText.bottleneck(fit.bottleneck());
    };
  }

  private static String hotPartition(PartitionDistribution distribution) {
    PartitionRow hot = distribution.hotPartition().orElseThrow();
    return "a hot partition: number %d of %s held %s of the backlog"
        .formatted(
            hot.partition(),
            hot.topic(),
            HumanFormat.percent(
                hot.lag() / PartitionDistribution.totalLag(distribution.partitions())));
  }

  static String lock(String group, Optional<LockWait> seen) {
    LockWait lock = seen.orElse(null);
    if (lock == null) {
      return "locks in the database";
    }
    String kind = lock.onRow() ? "row" : lock.event().equals("relation") ? "table" : lock.event();
    String holder =
        lock.holder() == null
            ? "a session outside the drill"
            : group.equals(lock.holder())
                ? "its own consumers"
                : "the consumers of " + lock.holder();
    return "%s locks%s that %s held"
        .formatted(kind, lock.table() == null ? "" : " on " + lock.table(), holder);
  }

  static String slowdown(String group, Slowdown slowdown) {
    return "warm-up aside, a message of %s took about %s times as long at %s stored rows as at %s%s"
        .formatted(
            group,
            BigDecimal.valueOf(slowdown.observedFactor())
                .round(new MathContext(2))
                .stripTrailingZeros()
                .toPlainString(),
            HumanFormat.count(slowdown.lastRows()),
            slowdown.firstRows() < 1 ? "the start" : HumanFormat.count(slowdown.firstRows()),
            slowdown.readsMore() ? ", and its statements read more and more pages" : "");
  }

  /** Lists the activities that took a notable share of the time, the largest first. */
  public static String time(TimeBreakdown time) {
    return time.shares().entrySet().stream()
        .filter(part -> part.getValue() >= MIN_LISTED_SHARE)
        .sorted(Map.Entry.<Activity, Double>comparingByValue().reversed())
        .map(part -> HumanFormat.percent(part.getValue()) + " " + activity(part.getKey()))
        .collect(joining(", "));
  }

  private static String activity(Activity activity) {
    return switch (activity) {
      case WORK -> "working";
      case LOCKS -> "waiting for locks";
      case WAL -> "waiting for the write-ahead log";
      case READS -> "waiting for Postgres to read pages";
      case DATABASE_CPU -> "on Postgres's processors";
      case OTHER_WRITING -> "sending writes and awaiting replies";
      case RETRYING -> "waiting to retry";
      case CAPPED -> "held by a guard, a step or max_rate";
      case THROTTLED -> "held by a broker's quota";
      case FETCHING -> "waiting for messages";
      case IDLE -> "idle, with no backlog of their own";
    };
  }

  /**
   * Says what Postgres did in the background during a group's slowest recovery, if that is known.
   */
  public static String background(RunView view, RecoveryResult recovery) {
    SeriesSlice rows = view.rows(recovery);
    if (!view.drill().group(recovery.group()).writesToDatabase()
        || rows.max(Gauge.POSTGRES_VACUUMS.key()).isEmpty()) {
      return "";
    }
    double vacuum = rows.above(Gauge.POSTGRES_VACUUMS.key(), 0).seconds();
    return (rows.max(Gauge.POSTGRES_CHECKPOINTS.key()).isEmpty()
            ? ""
            : HumanFormat.countOf(
                    Math.round(rows.increase(Gauge.POSTGRES_CHECKPOINTS.key())), "checkpoint")
                + ", ")
        + (vacuum == 0 ? "no vacuum" : "vacuum for " + HumanFormat.wholeSeconds(vacuum));
  }
}
