package io.lagdrill.run;

import io.lagdrill.clients.RunNames;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.fleet.Crew;
import io.lagdrill.fleet.RemoteCrew;
import io.lagdrill.journal.RunRecord;
import io.lagdrill.journal.WorkerRow;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Tally;
import io.lagdrill.unit.Human;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.logging.Logger;
import org.apache.kafka.clients.admin.Admin;

/** Gets a run its workers, and puts what becomes of them on its record. */
final class Staffing implements RemoteCrew.Listener, AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Staffing.class.getName());

  /** Long enough for a cluster to add nodes and pull an image. */
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  private final Run run;
  private final RunNames names;
  private final ExecutorService writer = Executors.newSingleThreadExecutor();
  private final RemoteCrew crew;

  Staffing(Run run, RunRecord record, int brokers) {
    this.run = run;
    names = record.header().names();
    Map<String, Tally> earlier = Roster.earlier(record);
    Site site = run.site();
    crew =
        new RemoteCrew(
            run.drill(), names, site.servers().kafka(), site.control(), brokers, earlier, this);
  }

  /** Returns once all of the drill's workers hold a share. */
  void await() {
    int wanted = run.drill().workers();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try {
      for (int told = -1, here = crew.muster(); here < wanted; here = crew.muster()) {
        String count = here + " of " + wanted + " workers";
        if (here != told) {
          String how = told < 0 ? "; start each with `lagdrill worker` and this drill" : "";
          run.surroundings.observer().say("waiting for workers: " + count + " are here" + how);
          told = here;
        }
        Optional<String> signal = run.surroundings.signal().get();
        if (signal.isPresent()) {
          throw new Refusal("stopped by " + signal.get() + " with " + count + " here");
        }
        if (System.nanoTime() - deadline > 0) {
          throw new Refusal(
              "only %s came within %s; each needs this drill's name and cluster"
                  .formatted(count, Human.duration(PATIENCE)));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("interrupted while waiting for workers", e);
    }
  }

  Crew crew() {
    return crew;
  }

  @Override
  public double elapsed() {
    return run.clock.getAsDouble();
  }

  @Override
  public void note(String text) {
    run.tell(new Event(elapsed(), Event.Type.NOTE, text));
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
            Ghosts.evict(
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
          } catch (Failure | Refusal e) {
            LOG.warning(e.getMessage());
          }
        });
  }

  @Override
  public boolean resumeLikely() {
    return run.surroundings.signal().get().isPresent();
  }

  @Override
  public void close() {
    crew.close();
    writer.shutdown();
  }
}
