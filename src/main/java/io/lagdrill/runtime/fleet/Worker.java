package io.lagdrill.runtime.fleet;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.MirroredWorkload;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.InternalClients;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.runtime.source.RunFormats;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

/**
 * A worker process, which waits for a run of its drill and then does a share of the load and the
 * drain.
 */
public final class Worker {
  private static final long DISCOVERY_INTERVAL_NANOS = 1_000_000_000;
  private static final Logger LOG = Logger.getLogger(Worker.class.getName());

  private final String name;
  private final Drill drill;
  private final Servers servers;
  private final KafkaAccess control;
  private final String cluster;
  private final Consumer<String> output;
  private final BooleanSupplier stopRequested;

  private record Announcement(ControlTopics controlTopics, CoordinatorMessage message) {}

  /** Creates a worker. {@code output} receives its progress messages. */
  public Worker(
      String name,
      Drill drill,
      Servers servers,
      KafkaAccess control,
      Consumer<String> output,
      BooleanSupplier stopRequested) {
    this.name = name;
    this.drill = drill;
    this.servers = servers;
    this.control = control;
    this.output = output;
    this.stopRequested = stopRequested;
    cluster = servers.kafka().clusterId();
  }

  /**
   * Serves one run to its end, across any resumes. It throws if no run appears within the timeout.
   */
  public void serve(Duration timeout) throws InterruptedException {
    KafkaConsumer<byte[], byte[]> consumer = InternalClients.controlConsumer(control);
    try (Admin admin = control.admin()) {
      boolean finished = false;
      while (!finished) {
        output.accept("waiting for a run of " + drill.name());
        Announcement announcement = awaitRun(admin, consumer, timeout);
        finished = announcement == null || runSession(announcement, consumer);
      }
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  /**
   * Waits for a coordinator of this drill, and returns null if the worker is asked to stop first.
   * It reads from the end of every control topic, so it finds only coordinators that are alive.
   */
  private @Nullable Announcement awaitRun(
      Admin admin, KafkaConsumer<byte[], byte[]> consumer, Duration timeout) {
    consumer.unsubscribe();
    long start = System.nanoTime();
    long discoveredNanos = start - DISCOVERY_INTERVAL_NANOS;
    while (!stopRequested.getAsBoolean()) {
      long now = System.nanoTime();
      if (now - start > timeout.toNanos()) {
        throw new UsageException(
            "no run of %s called for workers within %s; start `lagdrill run` with the same drill"
                .formatted(drill.name(), HumanFormat.duration(timeout)));
      }
      if (now - discoveredNanos >= DISCOVERY_INTERVAL_NANOS) {
        discoveredNanos = now;
        assignControlTopics(admin, consumer);
      }
      if (consumer.assignment().isEmpty()) {
        LockSupport.parkNanos(DISCOVERY_INTERVAL_NANOS / 10);
        continue;
      }
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
        CoordinatorMessage message =
            ControlTopics.read(record, CoordinatorMessage.class)
                .filter(this::announcesOwnDrill)
                .orElse(null);
        if (message != null) {
          return new Announcement(
              new ControlTopics(control, ControlTopics.runOf(record.topic()).orElseThrow()),
              message);
        }
      }
    }
    return null;
  }

  private void assignControlTopics(Admin admin, KafkaConsumer<byte[], byte[]> consumer) {
    try {
      ListTopicsOptions options = new ListTopicsOptions().timeoutMs(5000);
      consumer.assign(
          KafkaAccess.await(admin.listTopics(options).names(), "list the topics").stream()
              .flatMap(topic -> ControlTopics.runOf(topic).stream())
              .map(run -> new ControlTopics(control, run).coordinatorPartition())
              .toList());
    } catch (DrillException e) {
      LOG.warning(e.getMessage());
    }
  }

  private boolean announcesOwnDrill(CoordinatorMessage message) {
    DrillFingerprint fingerprint = message.fingerprint();
    return fingerprint != null
        && message.stop() == null
        && drill.name().equals(fingerprint.drill())
        && cluster.equals(fingerprint.cluster())
        && RunNames.runOf("lagdrill-" + fingerprint.backlog())
            .equals(Optional.of(fingerprint.backlog()));
  }

  /** Works for one coordinator, and returns whether the run is over for this worker. */
  private boolean runSession(Announcement announcement, KafkaConsumer<byte[], byte[]> consumer)
      throws InterruptedException {
    ControlTopics controlTopics = announcement.controlTopics();
    DrillFingerprint fingerprint = announcement.message().fingerprint();
    String term = announcement.message().term();
    String instanceName = name + "-" + UUID.randomUUID().toString().substring(0, 4);
    Drill measured =
        MirroredWorkload.with(drill, Objects.requireNonNullElse(fingerprint.mirrored(), Map.of()));
    List<String> differences = fingerprint.differences(measured);
    if (!differences.isEmpty()) {
      String reason =
          "worker %s has different %s settings from run %s; give `run` and `worker` the same drill file and --set options"
              .formatted(name, String.join(" and ", differences), controlTopics.run());
      ControlTopics.Publisher publisher =
          controlTopics.new Publisher(controlTopics.reportPartition());
      publisher.sendAfterMetadata(new WorkerReport(instanceName, term, null, null, reason));
      publisher.close();
      throw new UsageException(reason);
    }
    consumer.assign(List.of(controlTopics.coordinatorPartition()));
    RunNames names = RunNames.of(drill, fingerprint.backlog(), controlTopics.run());
    LocalExecutor executor =
        new LocalExecutor(
            instanceName,
            measured,
            names,
            servers,
            fingerprint.brokers(),
            new RunFormats(measured, names));
    output.accept("working for run " + controlTopics.run() + " as " + instanceName);
    WorkerSession.End end =
        new WorkerSession(instanceName, controlTopics, term, executor, drill.mirror() != null)
            .serve(consumer, stopRequested);
    Tally tally = Tally.sum(executor.tallies().values());
    output.accept(
        "stopped, because %s; it sent %s messages and drained %s"
            .formatted(
                end.reason(),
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
