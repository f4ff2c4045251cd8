package io.lagdrill.run;

import static java.util.Objects.requireNonNull;

import io.lagdrill.clients.RunNames;
import io.lagdrill.drill.Activity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.Ending;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.State;
import io.lagdrill.fault.ExternalGroups;
import io.lagdrill.fault.Faults;
import io.lagdrill.fleet.Crew;
import io.lagdrill.journal.Progress;
import io.lagdrill.journal.RunRecord;
import io.lagdrill.probe.LagProbe;
import io.lagdrill.probe.LagReading;
import io.lagdrill.probe.Probes;
import io.lagdrill.probe.Source;
import io.lagdrill.protocol.GroupOrder;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.protocol.LoadTally;
import io.lagdrill.protocol.Order;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;

/**
 * One process's stretch of a drill: puts the parts together, runs the loop, and takes them apart.
 */
record Drilling(Run run, Site site, RunRecord record) {
  private static final Duration SETTLING = Duration.ofSeconds(5);

  /** A drill that ends early stops at once; what is in flight is then unconfirmed. */
  private static final Duration HASTY_GRACE = Duration.ofSeconds(1);

  private static final Duration FULL_GRACE = Duration.ofSeconds(30);

  /** {@code statements} is kept at the count that the sinks have sent. */
  void run(List<Source> sources, AtomicReference<LongSupplier> statements, int brokers)
      throws InterruptedException {
    Drill drill = run.drill();
    RunNames names = record.header().names();
    Progress progress = record.progress();

    Faults faults = run.faults(site, record);
    ExternalGroups external = run.externalGroups(record);

    try (Recorder recorder = new Recorder(run.directory(), drill, names);
        Probes probes = Probes.start(sources, run.clock);
        LagProbe lagProbe =
            new LagProbe(drill, names, record.topicIds(), site.servers().kafka(), run.clock)) {
      Roster roster = KeptBacklog.counted(run.roster(record, brokers), record);
      Crew crew = roster.workers();
      statements.set(
          () ->
              roster.total().groups().values().stream()
                  .mapToLong(group -> group.count(GroupTally.Counter.STATEMENTS))
                  .sum());
      Sampler sampler =
          new Sampler(
              drill,
              probes,
              brokers,
              progress == null ? Map.of() : progress.rebalances(),
              roster.total(),
              run.clock.getAsDouble(),
              run::tell);
      Engine engine = new Engine(drill, DiskProtection.of(drill, probes.signals()));
      Loop loop = new Loop(run, engine, roster, lagProbe, sampler, recorder, faults, external);
      State last = null;
      boolean finished = false;
      try {
        last = loop.run(progress == null ? null : progress.state());
        finished = requireNonNull(last.ending()).kind() == Ending.Kind.FINISHED;
        if (finished) {
          settle(last.order(), roster, lagProbe);
        }
      } finally {
        try {
          faults.cutShort();
          crew.stop(finished ? FULL_GRACE : HASTY_GRACE);
        } finally {
          external.release();
          faults.awaitUndone();
        }
        if (last != null) {
          loop.save(last);
        }
        run.takeEvents(recorder::later)
            .forEach(event -> run.surroundings.observer().say(event.text()));
      }
    }
  }

  /** After live traffic, lets the groups that had caught up take the last moment's messages. */
  private void settle(Order halted, Roster roster, LagProbe lagProbe) throws InterruptedException {
    Phase phase = run.drill().phases().get(run.drill().phases().size() - 1);
    if (phase instanceof Phase.Backlog) {
      return;
    }
    Order order = halted;
    for (Map.Entry<String, GroupOrder> entry : halted.groups().entrySet()) {
      GroupOrder group = entry.getValue();
      order =
          order.with(
              entry.getKey(),
              new GroupOrder(
                  Activity.RUNNING, group.cap(), group.consumers(), group.sink(), group.mishaps()));
    }
    roster.order(order);
    long deadline = System.nanoTime() + SETTLING.toNanos();
    while (System.nanoTime() < deadline && run.surroundings.signal().get().isEmpty()) {
      LoadTally load = roster.total().load();
      lagProbe.ask(load.settled());
      LagReading reading = lagProbe.latest(Duration.ofSeconds(1));
      if (reading.settledBefore() >= load.sent()
          && reading.lags().values().stream().allMatch(lag -> lag.total() == 0)) {
        return;
      }
      Thread.sleep(100);
    }
  }
}
