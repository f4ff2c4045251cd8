package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.RiskId;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.engine.protocol.GroupTally;
import java.util.Objects;

/** Risks in how a group reads and writes. */
record ConsumerRisks(RiskCollector collector, RunView view) {
  private static final double MOSTLY_WRITING = 0.6;
  private static final double CLOSE_TO_BUDGET = 0.8;
  private static final double BARELY_AHEAD = 1.25;

  /** A wait that is given up at 500 ms is timed a little either side of that. */
  private static final double LONG_WAIT = 0.48;

  private static final int STORM = 3;
  private static final int FEW_IN_A_FETCH = 20;

  ConsumerRisks(RiskCollector collector) {
    this(collector, collector.view);
  }

  void look() {
    for (String name : view.groups()) {
      Group group = view.drill().group(name);
      rebalanceStorm(name);
      if (group.writesToDatabase()) {
        databaseBound(name);
        poolExhausted(name);
      }
      if (!group.isExternal()) {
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
      collector.lacks(RiskId.DATABASE_BOUND, "no recovery to judge by");
      return;
    }
    double writing = rows.mean(Gauge.WRITE_BUSY.key(group)).orElse(0);
    double rate = rows.rate(Signal.DRAIN_RATE.key(group)).orElse(Double.NaN);
    double inflow = view.normalInflow(group);
    boolean late = slowest.missed() || slowest.spent() > CLOSE_TO_BUDGET * slowest.budget();
    boolean bound =
        collector
            .model
            .bound(group)
            .map(found -> found == Bottleneck.DATABASE)
            .orElse(writing >= MOSTLY_WRITING);
    if (!bound
        || Double.isNaN(rate)
        || !(late || (Double.isFinite(inflow) && rate < BARELY_AHEAD * inflow))) {
      return;
    }
    SinkSpec sink = view.sink(group);
    String first =
        switch (sink.mode().batching()) {
          case ONE_MESSAGE ->
              "Write %s in batches (sink.mode: batch), since it now commits every message."
                  .formatted(group);
          case CONFIGURED ->
              "Try a sink.batch of %d for %s, and drop the indexes and triggers that it does not need."
                  .formatted(sink.batch() * 4, group);
          case BULK -> "COPY is the most that this database takes: give it faster storage.";
        };
    collector.raise(
        RiskId.DATABASE_BOUND,
        collector.weight(group),
        "The database holds the recovery back",
        "%s spent %s of its time in writes and drained %s, %s"
            .formatted(
                group,
                HumanFormat.percent(writing),
                HumanFormat.rate(rate),
                late
                    ? "taking %s of its budget"
                        .formatted(HumanFormat.percent(slowest.spent() / slowest.budget()))
                    : "against normal traffic of " + HumanFormat.rate(inflow)),
        first + " Then add consumers while the rate still rises; past that, shard.");
  }

  private void poolExhausted(String group) {
    int pool = Objects.requireNonNullElse(view.sink(group).pool(), view.consumers(group));
    int users = Math.min(view.consumers(group), view.drill().partitionsOf(group));
    // A pool that is too small for its consumers is at fault even when a fault slows the writes.
    SeriesSlice waiting =
        (pool < users ? collector.measured : collector.calm)
            .above(Signal.DB_POOL_WAIT.key(group), LONG_WAIT);
    if (view.rows().max(Signal.DB_POOL_WAIT.key(group)).isEmpty()) {
      collector.lacks(RiskId.POOL_EXHAUSTED, group + " wrote nothing");
    } else if (waiting.size() >= 2) {
      collector.raise(
          RiskId.POOL_EXHAUSTED,
          collector.weight(group),
          "Consumers wait for connections",
          "in %s, waits of %s for one of %s reached %s"
              .formatted(
                  HumanFormat.many(waiting.size(), "second"),
                  group,
                  HumanFormat.many(pool, "connection"),
                  HumanFormat.seconds(waiting.max(Signal.DB_POOL_WAIT.key(group)).orElseThrow())),
          "Raise sink.pool of %s from %d to %d, and back off after a failed write instead of retrying at once."
              .formatted(group, pool, Math.max(pool + 1, Math.round(pool * 1.3))));
    }
  }

  private void rebalanceStorm(String group) {
    long rebalances = collector.rebalances(group);
    if (rebalances >= STORM) {
      double session =
          RunView.number(view.drill().group(group).consumer(), "session.timeout.ms").orElse(45_000);
      collector.raise(
          RiskId.REBALANCE_STORM,
          Risk.Severity.HIGH,
          "A group keeps rebalancing",
          "%s rebalanced %d times in %s without being told to"
              .formatted(group, rebalances, HumanFormat.seconds(view.elapsed())),
          "Raise session.timeout.ms to %d, keep blocking calls out of the poll loop, and use a cooperative assignor."
              .formatted(Math.round(Math.max(45_000, 2 * session))));
    }
  }

  /** lagdrill's consumers poll on a thread of their own; one that works in its poll loop cannot. */
  private void slowPoll(String name, Group group) {
    double drained = collector.calm.count(GroupTally.Counter.DRAINED, name);
    if (drained == 0) {
      collector.lacks(RiskId.SLOW_POLL, name + " drained nothing");
      return;
    }
    double each =
        (collector.calm.count(GroupTally.Counter.WORK_NANOS, name)
                + collector.calm.count(GroupTally.Counter.WRITE_NANOS, name))
            / 1e9
            / drained;
    double records = RunView.number(group.consumer(), "max.poll.records").orElse(500);
    double interval =
        RunView.number(group.consumer(), "max.poll.interval.ms").orElse(300_000) / 1000;
    double share = records * each / interval;
    if (share > 0.5) {
      collector.raise(
          RiskId.SLOW_POLL,
          share >= 1 ? Risk.Severity.HIGH : Risk.Severity.MEDIUM,
          "A poll's records take most of the poll interval",
          "%s needs %s for a poll of %.0f records, and max.poll.interval.ms allows %s"
              .formatted(
                  name,
                  HumanFormat.seconds(records * each),
                  records,
                  HumanFormat.seconds(interval)),
          "Lower max.poll.records to %d, or raise max.poll.interval.ms to %d: a consumer that works in its poll loop would be evicted."
              .formatted(
                  Math.max(1, (long) (interval / 4 / each)),
                  Math.round(records * each * 4) * 1000));
    }
  }

  private void fetchStarved(String name, Group group) {
    double bytes = view.meanBytes(name);
    double limit =
        Math.min(
            RunView.number(group.consumer(), "max.partition.fetch.bytes").orElse(Bytes.MB),
            RunView.number(group.consumer(), "fetch.max.bytes").orElse(Double.MAX_VALUE));
    DrainFit fit = collector.model.fit(name).orElse(null);
    if (limit >= FEW_IN_A_FETCH * bytes) {
      return;
    }
    if (fit == null) {
      collector.lacks(RiskId.FETCH_STARVED, "no rate of " + name + " to judge by");
    } else if (fit.bottleneck() == Bottleneck.FETCH) {
      long better = Math.max(Bytes.MB, Math.round(100 * bytes));
      collector.raise(
          RiskId.FETCH_STARVED,
          collector.weight(name),
          "Fetches are too small for the messages",
          "%s fetches %s at a time, which holds %s of %s, and its consumers were idle %s of the time"
              .formatted(
                  name,
                  HumanFormat.bytes(limit),
                  HumanFormat.many(Math.max(1, (long) (limit / bytes)), "message"),
                  HumanFormat.bytes(bytes),
                  HumanFormat.percent(1 - fit.rows().mean(Signal.DRAIN_BUSY.key(name)).orElse(0))),
          "Raise max.partition.fetch.bytes to %d and fetch.max.bytes to %d, in step with the brokers' message limit."
              .formatted(better, 10 * better));
    }
  }
}
