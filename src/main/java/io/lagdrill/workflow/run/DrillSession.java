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
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.journal.CanaryRow;
import io.lagdrill.journal.LockWait;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunProgress;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.runtime.canary.Canaries;
import io.lagdrill.runtime.fault.CacheDropper;
import io.lagdrill.runtime.fault.ExternalGroupController;
import io.lagdrill.runtime.fault.FaultScheduler;
import io.lagdrill.runtime.fleet.CumulativeExecutor;
import io.lagdrill.runtime.fleet.LocalExecutor;
import io.lagdrill.runtime.fleet.OrderExecutor;
import io.lagdrill.runtime.load.LoadShare;
import io.lagdrill.runtime.probe.LagProbe;
import io.lagdrill.runtime.probe.LagReading;
import io.lagdrill.runtime.probe.SourcePoller;
import io.lagdrill.runtime.sampler.TickSampler;
import io.lagdrill.runtime.source.RunFormats;
import io.lagdrill.workflow.control.ControlChannel;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One process's part of a drill. It starts the load, the drain and the probes, runs the {@link
 * TickLoop}, and stops them all in a safe order.
 */
record DrillSession(
    RunDirectory directory,
    Drill drill,
    RunServers servers,
    FaultControls faultControls,
    RunTimeline timeline,
    DrillClock clock,
    RunContext context) {
  private static final Duration FINAL_DRAIN_TIMEOUT = Duration.ofSeconds(5);

  /** A drill that ends early stops almost at once. Sends still in flight are then unconfirmed. */
  private static final Duration GRACE_AFTER_EARLY_END = Duration.ofSeconds(1);

  private static final Duration GRACE_AFTER_FINISH = Duration.ofSeconds(30);

  /**
   * Without {@code workers}, this process does the load and the drain itself, in the given formats.
   */
  void run(DiscoveredSources inputs, @Nullable OrderExecutor workers, @Nullable RunFormats formats)
      throws InterruptedException {
    StoredRun stored = directory.read();
    RunNames names = stored.header().names();
    RunProgress progress = stored.progress();
    FaultScheduler faults = faultControls.scheduler(stored);
    ExternalGroupController externalGroups = faultControls.externalGroups(stored);
    CacheDropper cacheDropper = faultControls.cacheDropper(stored);
    try (RunRecorder recorder = new RunRecorder(directory, drill, names);
        SourcePoller poller = SourcePoller.start(inputs.sources(), clock);
        Canaries canaries =
            new Canaries(
                drill,
                stored,
                inputs.brokers(),
                new Canaries.Outputs(
                    rows -> recorder.execute(() -> CanaryRow.append(directory, rows)),
                    timeline::note));
        LagProbe lagProbe =
            new LagProbe(
                drill, names, stored.topicIds(), servers.connect().servers().kafka(), clock)) {
      canaries.start(names, servers.connect().servers(), clock);
      CumulativeExecutor executor = executor(stored, inputs.brokers(), workers, formats);
      inputs
          .sinkStatements()
          .set(() ->
              executor.total().groups().values().stream()
                  .mapToLong(group -> group.count(GroupTally.Counter.STATEMENTS))
                  .sum());
      TickSampler sampler =
          new TickSampler(
              drill,
              poller,
              canaries,
              inputs.brokers(),
              progress == null ? Map.of() : progress.rebalances(),
              executor.total(),
              clock.getAsDouble(),
              timeline::add);
      StopConditions stopConditions =
          new StopConditions(
              context.signal(),
              clock,
              drill.window(),
              List.of(recorder::failure, faults::failure, canaries::failure, servers::leaseFailure),
              List.of(externalGroups::failure, cacheDropper::failure, lagProbe::lostTopic));
      TickLoop loop =
          new TickLoop(
              new Engine(drill, DiskProtection.of(drill, poller.signals())),
              new TickLoop.Inputs(lagProbe, sampler, new ControlChannel(directory), stopConditions),
              new TickLoop.Outputs(
                  executor,
                  faults,
                  externalGroups,
                  cacheDropper,
                  recorder,
                  timeline,
                  context.observer()),
              clock,
              servers::redact,
              directory.log());
      EngineState last = null;
      boolean finished = false;
      try {
        last = loop.run(progress == null ? null : progress.state());
        finished = requireNonNull(last.ending()).kind() == DrillEnding.Kind.FINISHED;
        if (finished) {
          drainLastMessages(last.order(), executor, lagProbe);
        }
      } finally {
        try {
          faults.undoAllNow();
          executor.stop(finished ? GRACE_AFTER_FINISH : GRACE_AFTER_EARLY_END);
        } finally {
          externalGroups.resumeAll();
          faults.awaitUndone();
          cacheDropper.cancel();
        }
        List<LockWait> locks =
            inputs.sources().stream().flatMap(source -> source.lockWaits().stream()).toList();
        recorder.execute(() -> faultControls.journal().locks(locks));
        if (last != null) {
          loop.save(last);
        }
        timeline.flush(recorder).forEach(event -> context.observer().progress(event.text()));
      }
    }
  }

  private CumulativeExecutor executor(
      StoredRun stored,
      int brokers,
      @Nullable OrderExecutor workers,
      @Nullable RunFormats formats) {
    RunNames names = stored.header().names();
    Ledger ledger = directory.readLedger();
    // The workers' executor counts the run's earlier processes itself.
    Map<String, Tally> earlier =
        workers == null ? CumulativeExecutor.earlierTallies(stored) : new LinkedHashMap<>();
    OrderExecutor current = workers;
    if (current == null) {
      LocalExecutor local =
          new LocalExecutor(
              earlier.isEmpty() ? "run" : "resume" + earlier.size(),
              drill,
              names,
              servers.connect().servers(),
              brokers,
              requireNonNull(formats));
      local.share(LoadShare.whole(Math.max(earlier.size(), stored.starts() - 1)));
      current = local;
    }
    if (!names.ownsTopics()) {
      earlier.put("backlog", KeptBacklog.tallyOf(drill, ledger));
    }
    return new CumulativeExecutor(current, earlier, ledger);
  }

  /**
   * After live traffic, lets the groups that had caught up read the messages of the last moment.
   */
  private void drainLastMessages(Order halted, CumulativeExecutor executor, LagProbe lagProbe)
      throws InterruptedException {
    if (drill.phases().getLast() instanceof Phase.Backlog || drill.search().isPresent()) {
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
                  group.faults()));
    }
    executor.order(order);
    long deadline = System.nanoTime() + FINAL_DRAIN_TIMEOUT.toNanos();
    while (System.nanoTime() < deadline && !context.stopRequested()) {
      LoadTally load = executor.total().load();
      lagProbe.startReading(load.settled());
      LagReading reading = lagProbe.latest(Duration.ofSeconds(1));
      if (reading.settledBefore() >= load.sent()
          && reading.lags().values().stream().allMatch(lag -> lag.total() == 0)) {
        return;
      }
      Thread.sleep(100);
    }
  }
}
