package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.analysis.run.UnexplainedStall;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.RiskId;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.engine.protocol.GroupTally;
import java.util.Comparator;
import java.util.Objects;
import java.util.OptionalDouble;

/** Checks for risks in how a group reads and writes. */
record ConsumerRisks(RiskCollector collector, RunView view) {
  private static final double MIN_WRITE_SHARE = 0.6;
  private static final double MAX_BUDGET_SHARE = 0.8;

  /** A drain should be at least this many times as fast as normal traffic. */
  private static final double MIN_HEADROOM = 1.25;

  /** A wait that times out at 500 ms is measured as slightly more or less than that. */
  private static final double LONG_WAIT_SECONDS = 0.48;

  private static final int MIN_STORM_REBALANCES = 3;
  private static final int MIN_MESSAGES_PER_FETCH = 20;

  void check() {
    for (String name : view.groups()) {
      Group group = view.drill().group(name);
      rebalanceStorm(name);
      if (group.writesToDatabase()) {
        databaseBound(name);
        poolExhausted(name);
      }
      if (!group.isExternal()) {
        unexplainedStalls(name);
        slowPoll(name, group);
        fetchStarved(name, group);
      }
    }
  }

  private void databaseBound(String group) {
    SeriesSlice rows =
        collector.model.fit(group).map(DrainFit::rows).orElseGet(() -> collector.recovering(group));
    RecoveryResult slowest = view.slowest(group).orElse(null);
    if (slowest == null || (rows.size() == 0 && !slowest.caughtUp())) {
      collector.lacks(RiskId.DATABASE_BOUND, MissingEvidence.Kind.RECOVERY);
      return;
    }
    double writing = rows.mean(Gauge.WRITE_BUSY.key(group)).orElse(0);
    double rate = view.rate(slowest).orElse(Double.NaN);
    double inflow = view.normalInflow(group);
    boolean late =
        slowest.missed() || slowest.seconds() > MAX_BUDGET_SHARE * slowest.budgetSeconds();
    boolean bound =
        collector
            .model
            .bottleneck(group)
            .map(found -> found == Bottleneck.DATABASE)
            .orElse(writing >= MIN_WRITE_SHARE);
    if (!bound
        || Double.isNaN(rate)
        || !(late || (Double.isFinite(inflow) && rate < MIN_HEADROOM * inflow))) {
      return;
    }
    SinkSpec sink = view.sink(group);
    collector.raise(
        RiskId.DATABASE_BOUND,
        collector.severityFor(group),
        new RiskEvidence.DatabaseBound(
            group,
            writing,
            rate,
            late
                ? OptionalDouble.of(slowest.seconds() / slowest.budgetSeconds())
                : OptionalDouble.empty(),
            inflow,
            sink.mode().batching(),
            sink.batch()));
  }

  private void unexplainedStalls(String group) {
    if (view.recoveries(group).isEmpty()) {
      collector.lacks(RiskId.UNEXPLAINED_STALL, MissingEvidence.Kind.RECOVERY);
    } else if (!view.timedWaits(group)) {
      collector.lacks(
          RiskId.UNEXPLAINED_STALL, MissingEvidence.Kind.SIGNAL, Signal.CLIENT_THROTTLED.key());
    }
    view.disturbances().stalls(group).stream()
        .filter(stall -> collector.allRows.between(stall.from(), stall.to()).size() > 1)
        .sorted(Comparator.comparingDouble(UnexplainedStall::seconds).reversed())
        .forEach(stall ->
            collector.raise(
                RiskId.UNEXPLAINED_STALL,
                collector.severityFor(group),
                new RiskEvidence.Stalled(group, stall)));
  }

  private void poolExhausted(String group) {
    int pool = Objects.requireNonNullElse(view.sink(group).pool(), view.consumers(group));
    int users = Math.min(view.consumers(group), view.drill().partitionsOf(group));
    // A pool that is too small for its consumers is at fault even when a fault slows the writes.
    SeriesSlice waiting =
        (pool < users ? collector.allRows : collector.faultFreeRows)
            .above(Signal.DB_POOL_WAIT.key(group), LONG_WAIT_SECONDS);
    if (view.rows().max(Signal.DB_POOL_WAIT.key(group)).isEmpty()) {
      collector.lacks(RiskId.POOL_EXHAUSTED, MissingEvidence.Kind.GROUP_WRITES, group);
    } else if (waiting.size() >= 2) {
      collector.raise(
          RiskId.POOL_EXHAUSTED,
          collector.severityFor(group),
          new RiskEvidence.PoolExhausted(
              group,
              waiting.size(),
              pool,
              waiting.max(Signal.DB_POOL_WAIT.key(group)).orElseThrow(),
              Math.max(pool + 1, Math.round(pool * 1.3))));
    }
  }

  private void rebalanceStorm(String group) {
    long rebalances = collector.rebalances(group);
    if (rebalances >= MIN_STORM_REBALANCES) {
      double session =
          RunView.numericSetting(view.drill().group(group).consumer(), "session.timeout.ms")
              .orElse(45_000);
      collector.raise(
          RiskId.REBALANCE_STORM,
          Risk.Severity.HIGH,
          new RiskEvidence.RebalanceStorm(
              group, rebalances, view.elapsed(), Math.round(Math.max(45_000, 2 * session))));
    }
  }

  /**
   * lagdrill's consumers poll on a separate thread and are never evicted for slow work, so this
   * estimates what would happen to a consumer that works in its poll loop.
   */
  private void slowPoll(String name, Group group) {
    SeriesSlice rows = view.disturbances().undisturbed(name, collector.allRows);
    double drained = rows.count(GroupTally.Counter.DRAINED, name);
    if (drained == 0) {
      collector.lacks(RiskId.SLOW_POLL, MissingEvidence.Kind.GROUP_MESSAGES, name);
      return;
    }
    double secondsPerRecord =
        (rows.count(GroupTally.Counter.WORK_NANOS, name)
                + rows.count(GroupTally.Counter.WRITE_NANOS, name))
            / 1e9
            / drained;
    double records = RunView.numericSetting(group.consumer(), "max.poll.records").orElse(500);
    double interval =
        RunView.numericSetting(group.consumer(), "max.poll.interval.ms").orElse(300_000) / 1000;
    double share = records * secondsPerRecord / interval;
    if (share > 0.5) {
      collector.raise(
          RiskId.SLOW_POLL,
          share >= 1 ? Risk.Severity.HIGH : Risk.Severity.MEDIUM,
          new RiskEvidence.SlowPoll(
              name,
              records * secondsPerRecord,
              records,
              interval,
              Math.max(1, (long) (interval / 4 / secondsPerRecord)),
              Math.round(records * secondsPerRecord * 4) * 1000));
    }
  }

  private void fetchStarved(String name, Group group) {
    double bytes = view.meanBytes(name);
    double limit =
        Math.min(
            RunView.numericSetting(group.consumer(), "max.partition.fetch.bytes").orElse(Bytes.MB),
            RunView.numericSetting(group.consumer(), "fetch.max.bytes").orElse(Double.MAX_VALUE));
    DrainFit fit = collector.model.fit(name).orElse(null);
    if (limit >= MIN_MESSAGES_PER_FETCH * bytes) {
      return;
    }
    if (fit == null) {
      collector.lacks(RiskId.FETCH_STARVED, MissingEvidence.Kind.GROUP_RATE, name);
    } else if (fit.rateBottleneck() == Bottleneck.FETCH) {
      long suggested = Math.max(Bytes.MB, Math.round(100 * bytes));
      collector.raise(
          RiskId.FETCH_STARVED,
          collector.severityFor(name),
          new RiskEvidence.FetchStarved(
              name,
              limit,
              bytes,
              1 - fit.rows().mean(Signal.DRAIN_BUSY.key(name)).orElse(0),
              suggested,
              10 * suggested));
    }
  }
}
