package io.lagdrill.workflow.run;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.journal.WorkerRow;
import io.lagdrill.runtime.fleet.CumulativeExecutor;
import io.lagdrill.runtime.fleet.OrderExecutor;
import io.lagdrill.runtime.fleet.RemoteExecutor;
import io.lagdrill.workflow.servers.ServerEnvironment;
import io.lagdrill.workflow.servers.StaleMemberEvictor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.logging.Logger;
import org.apache.kafka.clients.admin.Admin;

/** Gets a run its workers, and puts what becomes of them on its record. */
final class WorkerPool implements RemoteExecutor.Listener, AutoCloseable {
  private static final Logger LOG = Logger.getLogger(WorkerPool.class.getName());

  /** Long enough for a cluster to add nodes and pull an image. */
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  private final Run run;
  private final RunNames names;
  private final ExecutorService writer = Executors.newSingleThreadExecutor();
  private final RemoteExecutor executor;

  WorkerPool(Run run, StoredRun record, int brokers) {
    this.run = run;
    names = record.header().names();
    Map<String, Tally> earlier = CumulativeExecutor.earlier(record);
    ServerEnvironment environment = run.site();
    executor =
        new RemoteExecutor(
            run.drill(),
            names,
            environment.servers().kafka(),
            environment.control(),
            brokers,
            earlier,
            this);
  }

  /** Returns once all of the drill's workers hold a share. */
  void await() {
    int wanted = run.drill().workers();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try {
      for (int told = -1, here = executor.awaitWorkers();
          here < wanted;
          here = executor.awaitWorkers()) {
        String count = here + " of " + wanted + " workers";
        if (here != told) {
          String how = told < 0 ? "; start each with `lagdrill worker` and this drill" : "";
          run.context.observer().say("waiting for workers: " + count + " are here" + how);
          told = here;
        }
        Optional<String> signal = run.context.signal().get();
        if (signal.isPresent()) {
          throw new UsageException("stopped by " + signal.get() + " with " + count + " here");
        }
        if (System.nanoTime() - deadline > 0) {
          throw new UsageException(
              "only %s came within %s; each needs this drill's name and cluster"
                  .formatted(count, HumanFormat.duration(PATIENCE)));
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
    return run.clock.getAsDouble();
  }

  @Override
  public void note(String text) {
    run.tell(new TimelineEvent(elapsed(), TimelineEvent.Type.NOTE, text));
  }

  @Override
  public void record(List<WorkerRow> rows) {
    later(() -> WorkerRow.append(run.directory(), rows));
  }

  /**
   * A load machine's death is not what the drill tests, so its consumers do not get to stall their
   * groups for a session timeout. Kafka can only empty a whole group; the living join again.
   */
  @Override
  public void lost() {
    later(
        () -> {
          try (Admin admin = run.site().servers().kafka().admin()) {
            StaleMemberEvictor.evict(
                admin,
                names.groups().keySet().stream()
                    .filter(group -> !run.drill().group(group).isExternal())
                    .map(names::group)
                    .toList());
          }
        });
  }

  private void later(Runnable task) {
    writer.execute(
        () -> {
          try {
            task.run();
          } catch (DrillException | UsageException e) {
            LOG.warning(e.getMessage());
          }
        });
  }

  @Override
  public boolean resumeLikely() {
    return run.context.signal().get().isPresent();
  }

  @Override
  public void close() {
    executor.close();
    writer.shutdown();
  }
}
