package io.lagdrill.runtime.fleet;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.InternalClients;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.logging.Logger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.jspecify.annotations.Nullable;

/** A process that waits for a run of its drill and does a share of the load and the drain. */
public final class Worker {
  private static final long LOOK_INTERVAL_NANOS = 1_000_000_000;
  private static final Logger LOG = Logger.getLogger(Worker.class.getName());

  private final String name;
  private final Drill drill;
  private final Servers servers;
  private final KafkaAccess control;
  private final String cluster;
  private final Consumer<String> say;
  private final BooleanSupplier told;

  private record Call(WorkerTopics workerTopics, CoordinatorMessage message) {}

  /** {@code told} is whether the process has been asked to stop. */
  public Worker(
      String name,
      Drill drill,
      Servers servers,
      KafkaAccess control,
      Consumer<String> say,
      BooleanSupplier told) {
    this.name = name;
    this.drill = drill;
    this.servers = servers;
    this.control = control;
    this.say = say;
    this.told = told;
    cluster = DrillFingerprint.clusterOf(servers.kafka());
  }

  /** Serves one run to its end, through any resume. Refuses if none calls within the patience. */
  public void serve(Duration patience) throws InterruptedException {
    KafkaConsumer<byte[], byte[]> bulletins = InternalClients.controlConsumer(control);
    try (Admin admin = control.admin()) {
      boolean over = false;
      while (!over) {
        say.accept("waiting for a run of " + drill.name());
        Call call = await(admin, bulletins, patience);
        over = call == null || shift(call, bulletins);
      }
    } finally {
      bulletins.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  /** Listens at the end of every control topic, so only a coordinator that is alive is heard. */
  private @Nullable Call await(
      Admin admin, KafkaConsumer<byte[], byte[]> bulletins, Duration patience) {
    bulletins.unsubscribe();
    long start = System.nanoTime();
    long looked = start - LOOK_INTERVAL_NANOS;
    while (!told.getAsBoolean()) {
      long now = System.nanoTime();
      if (now - start > patience.toNanos()) {
        throw new UsageException(
            "no run of %s called for workers within %s; start `lagdrill run` with the same drill"
                .formatted(drill.name(), HumanFormat.duration(patience)));
      }
      if (now - looked >= LOOK_INTERVAL_NANOS) {
        looked = now;
        look(admin, bulletins);
      }
      if (bulletins.assignment().isEmpty()) {
        LockSupport.parkNanos(LOOK_INTERVAL_NANOS / 10);
        continue;
      }
      for (ConsumerRecord<byte[], byte[]> record : bulletins.poll(Duration.ofMillis(100))) {
        CoordinatorMessage message =
            WorkerTopics.read(record, CoordinatorMessage.class).filter(this::calls).orElse(null);
        if (message != null) {
          return new Call(
              new WorkerTopics(control, WorkerTopics.runOf(record.topic()).orElseThrow()), message);
        }
      }
    }
    return null;
  }

  private void look(Admin admin, KafkaConsumer<byte[], byte[]> bulletins) {
    try {
      ListTopicsOptions brief = new ListTopicsOptions().timeoutMs(5000);
      bulletins.assign(
          KafkaAccess.await(admin.listTopics(brief).names(), "list the topics").stream()
              .flatMap(topic -> WorkerTopics.runOf(topic).stream())
              .map(run -> new WorkerTopics(control, run).bulletins())
              .toList());
    } catch (DrillException away) {
      LOG.warning(away.getMessage());
    }
  }

  private boolean calls(CoordinatorMessage message) {
    DrillFingerprint fingerprint = message.fingerprint();
    return fingerprint != null
        && message.stop() == null
        && drill.name().equals(fingerprint.drill())
        && cluster.equals(fingerprint.cluster())
        && RunNames.runOf("lagdrill-" + fingerprint.backlog())
            .equals(Optional.of(fingerprint.backlog()));
  }

  /** Says whether the run is over for this worker. */
  private boolean shift(Call call, KafkaConsumer<byte[], byte[]> bulletins)
      throws InterruptedException {
    WorkerTopics workerTopics = call.workerTopics();
    DrillFingerprint fingerprint = call.message().fingerprint();
    String term = call.message().term();
    String start = name + "-" + UUID.randomUUID().toString().substring(0, 4);
    List<String> differences = fingerprint.differences(drill);
    if (!differences.isEmpty()) {
      String why =
          "worker %s has another %s than run %s; give `run` and `worker` the same file and --set"
              .formatted(name, String.join(" and ", differences), workerTopics.run());
      WorkerTopics.Publisher publisher = workerTopics.new Publisher(workerTopics.reports());
      publisher.deliver(new WorkerReport(start, term, null, null, why));
      publisher.close();
      throw new UsageException(why);
    }
    bulletins.assign(List.of(workerTopics.bulletins()));
    RunNames names = RunNames.of(drill, fingerprint.backlog(), workerTopics.run());
    LocalExecutor crew = new LocalExecutor(start, drill, names, servers, fingerprint.brokers());
    say.accept("working for run " + workerTopics.run() + " as " + start);
    WorkerSession.End end =
        new WorkerSession(start, workerTopics, term, crew).serve(bulletins, told);
    Tally tally = Tally.sum(crew.tallies().values());
    say.accept(
        "stopped, because %s; it sent %s messages and drained %s"
            .formatted(
                end.why(),
                HumanFormat.exact(tally.load().acknowledged().messages()),
                HumanFormat.exact(
                    tally.groups().values().stream()
                        .mapToLong(group -> group.count(GroupTally.Counter.DRAINED))
                        .sum())));
    if (tally.failure() != null) {
      throw new DrillException(tally.failure());
    }
    return end.last();
  }
}
