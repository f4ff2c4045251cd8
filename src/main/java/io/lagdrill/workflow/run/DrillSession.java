package io.lagdrill.workflow.run;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.journal.RunProgress;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.runtime.fault.ExternalGroupController;
import io.lagdrill.runtime.fault.FaultScheduler;
import io.lagdrill.runtime.fleet.CumulativeExecutor;
import io.lagdrill.runtime.fleet.OrderExecutor;
import io.lagdrill.runtime.probe.LagProbe;
import io.lagdrill.runtime.probe.LagReading;
import io.lagdrill.runtime.probe.SignalSource;
import io.lagdrill.runtime.probe.SourcePoller;
import io.lagdrill.runtime.sampler.TickSampler;
import io.lagdrill.workflow.servers.ServerEnvironment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;

/**
 * One process's stretch of a drill: puts the parts together, runs the loop, and takes them apart.
 */
record DrillSession(Run run, ServerEnvironment environment, StoredRun record) {
  private static final Duration SETTLING = Duration.ofSeconds(5);

  /** A drill that ends early stops at once; what is in flight is then unconfirmed. */
  private static final Duration HASTY_GRACE = Duration.ofSeconds(1);

  private static final Duration FULL_GRACE = Duration.ofSeconds(30);

  /** {@code statements} is kept at the count that the sinks have sent. */
  void run(List<SignalSource> sources, AtomicReference<LongSupplier> statements, int brokers)
      throws InterruptedException {
    Drill drill = run.drill();
    RunNames names = record.header().names();
    RunProgress progress = record.progress();

    FaultScheduler faults = run.faults(environment, record);
    ExternalGroupController external = run.externalGroups(record);

    try (RunRecorder recorder = new RunRecorder(run.directory(), drill, names);
        SourcePoller poller = SourcePoller.start(sources, run.clock);
        LagProbe lagProbe =
            new LagProbe(
                drill, names, record.topicIds(), environment.servers().kafka(), run.clock)) {
      CumulativeExecutor executor = KeptBacklog.counted(run.executor(record, brokers), record);
      OrderExecutor crew = executor.workers();
      statements.set(
          () ->
              executor.total().groups().values().stream()
                  .mapToLong(group -> group.count(GroupTally.Counter.STATEMENTS))
                  .sum());
      TickSampler sampler =
          new TickSampler(
              drill,
              poller,
              brokers,
              progress == null ? Map.of() : progress.rebalances(),
              executor.total(),
              run.clock.getAsDouble(),
              run::tell);
      Engine engine = new Engine(drill, DiskProtection.of(drill, poller.signals()));
      TickLoop loop =
          new TickLoop(run, engine, executor, lagProbe, sampler, recorder, faults, external);
      EngineState last = null;
      boolean finished = false;
      try {
        last = loop.run(progress == null ? null : progress.state());
        finished = requireNonNull(last.ending()).kind() == DrillEnding.Kind.FINISHED;
        if (finished) {
          settle(last.order(), executor, lagProbe);
        }
      } finally {
        try {
          faults.undoAllNow();
          crew.stop(finished ? FULL_GRACE : HASTY_GRACE);
        } finally {
          external.release();
          faults.awaitUndone();
        }
        if (last != null) {
          loop.save(last);
        }
        run.takeEvents(recorder::later).forEach(event -> run.context.observer().say(event.text()));
      }
    }
  }

  /** After live traffic, lets the groups that had caught up take the last moment's messages. */
  private void settle(Order halted, CumulativeExecutor executor, LagProbe lagProbe)
      throws InterruptedException {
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
                  ConsumerActivity.RUNNING,
                  group.cap(),
                  group.consumers(),
                  group.sink(),
                  group.mishaps()));
    }
    executor.order(order);
    long deadline = System.nanoTime() + SETTLING.toNanos();
    while (System.nanoTime() < deadline && run.context.signal().get().isEmpty()) {
      LoadTally load = executor.total().load();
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
