package io.lagdrill.workflow.run;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.journal.WorkerRow;
import io.lagdrill.runtime.fleet.CumulativeExecutor;
import io.lagdrill.runtime.fleet.OrderExecutor;
import io.lagdrill.runtime.fleet.RemoteExecutor;
import io.lagdrill.workflow.servers.ServerEnvironment;
import io.lagdrill.workflow.servers.StaleMemberEvictor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.logging.Logger;
import org.apache.kafka.clients.admin.Admin;

/** Waits for a run's workers to join, and records what happens to them. */
final class WorkerPool implements RemoteExecutor.Listener, AutoCloseable {
  private static final Logger LOG = Logger.getLogger(WorkerPool.class.getName());

  /** This is long enough for a Kubernetes cluster to add nodes and pull an image. */
  private static final Duration JOIN_TIMEOUT = Duration.ofMinutes(15);

  private final Drill drill;
  private final RunDirectory directory;
  private final RunNames names;
  private final KafkaAccess kafka;
  private final RunTimeline timeline;
  private final RunContext context;
  private final ExecutorService background = Executors.newSingleThreadExecutor();
  private final RemoteExecutor executor;

  WorkerPool(
      Drill drill,
      RunDirectory directory,
      ServerEnvironment environment,
      int brokers,
      RunTimeline timeline,
      RunContext context) {
    this.drill = drill;
    this.directory = directory;
    this.timeline = timeline;
    this.context = context;
    StoredRun stored = directory.read();
    names = stored.header().names();
    kafka = environment.servers().kafka();
    executor =
        new RemoteExecutor(
            drill,
            names,
            kafka,
            environment.control(),
            brokers,
            CumulativeExecutor.earlierTallies(stored),
            this);
  }

  /** Returns once each of the drill's workers has a share of the load. */
  void awaitAll() {
    long deadline = System.nanoTime() + JOIN_TIMEOUT.toNanos();
    try {
      int shown = -1;
      for (int joined = executor.awaitWorkers();
          joined < drill.workers();
          joined = executor.awaitWorkers()) {
        String count = joined + " of " + drill.workers() + " workers";
        if (joined != shown) {
          String hint = shown < 0 ? "; start each with `lagdrill worker` and this drill" : "";
          context.observer().progress("waiting for workers: " + count + " are here" + hint);
          shown = joined;
        }
        context.refuseIfStopped("with " + count + " here");
        if (System.nanoTime() - deadline > 0) {
          throw new UsageException(
              "only %s came within %s; each needs this drill's name and cluster"
                  .formatted(count, HumanFormat.duration(JOIN_TIMEOUT)));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new DrillException("interrupted while waiting for workers", e);
    }
  }

  OrderExecutor executor() {
    return executor;
  }

  @Override
  public double elapsed() {
    return timeline.elapsed();
  }

  @Override
  public void note(String text) {
    timeline.note(text);
  }

  @Override
  public void record(List<WorkerRow> rows) {
    inBackground(() -> WorkerRow.append(directory, rows));
  }

  /**
   * The death of a worker is not what the drill tests, so its consumers must not stall their groups
   * for a session timeout. Kafka can only empty a whole group, so the live consumers join again.
   */
  @Override
  public void workerLost() {
    inBackground(() -> {
      try (Admin admin = kafka.admin()) {
        StaleMemberEvictor.evictOwnGroups(admin, drill, names);
      }
    });
  }

  private void inBackground(Runnable task) {
    background.execute(() -> {
      try {
        task.run();
      } catch (DrillException | UsageException e) {
        LOG.warning(e.getMessage());
      }
    });
  }

  @Override
  public boolean resumeLikely() {
    return context.stopRequested();
  }

  @Override
  public void close() {
    executor.close();
    background.shutdown();
  }
}
