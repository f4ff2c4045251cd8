package io.lagdrill.workflow.run;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.MirroredWorkload;
import io.lagdrill.engine.protocol.LatencyHistogram;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.TopicPartitions;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunLock;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.workflow.servers.ServerEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The topics and the ledger of one run, which later runs drain. Those runs have their own groups
 * and schema, and never write to the topics or remove them. If the backlog is in a sandbox, their
 * sandbox directory is a link to it.
 */
public final class KeptBacklog implements AutoCloseable {

  private final RunDirectory directory;
  private final StoredRun stored;
  private final Ledger ledger;
  private final @Nullable RunLock lock;
  private final @Nullable ServerEnvironment environment;

  private KeptBacklog(
      RunDirectory directory, @Nullable RunLock lock, @Nullable ServerEnvironment environment) {
    this.directory = directory;
    this.lock = lock;
    this.environment = environment;
    stored = directory.read();
    ledger = directory.readLedger();
  }

  /**
   * Opens the backlog of a run that no process holds. Until this is closed, that run cannot be
   * resumed or cleaned.
   */
  public static KeptBacklog open(RunDirectory directory) {
    RunNames names = directory.read().header().names();
    RunLock lock = RunLock.take(directory);
    try {
      KeptBacklog kept = new KeptBacklog(directory, lock, null);
      kept.require(
          names.ownsTopics(),
          "it only drained the backlog of run " + names.backlog() + "; name that run");
      kept.require(
          !kept.stored.cleaned(), "its topics have been removed; --keep keeps them after a pass");
      kept.require(!kept.ledger.streams().isEmpty(), "it sent no message");
      return kept;
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** Uses the backlog of a run that is still open, so that its servers stay up between drains. */
  static KeptBacklog ofOpenRun(RunDirectory directory, ServerEnvironment environment) {
    return new KeptBacklog(directory, null, environment);
  }

  private void require(boolean holds, String why) {
    if (!holds) {
      throw new UsageException("cannot drain the backlog of " + directory.path() + ": " + why);
    }
  }

  /**
   * Checks that the backlog is what a new run expects, and gives that run the servers and the
   * ledger.
   */
  void lendTo(Drill drill, RunDirectory borrower, RunServers servers) {
    Map<String, String> built = DrillLoader.flat(stored.drill());
    Map<String, String> wanted = DrillLoader.flat(drill);
    for (String key :
        new TreeSet<>(Stream.concat(built.keySet().stream(), wanted.keySet().stream()).toList())) {
      require(
          !key.startsWith("workload.")
              || key.equals("workload.rate")
              || (drill.mirror() != null && key.endsWith(".share"))
              || Objects.equals(built.get(key), wanted.get(key)),
          "it was built with %s %s, and this drill has it %s"
              .formatted(
                  key, built.getOrDefault(key, "left out"), wanted.getOrDefault(key, "left out")));
    }
    require(
        stored.drill().workload().topicNames().equals(drill.workload().topicNames()),
        "this drill lists the topics in another order");
    boolean sandboxed = stored.drill().kafka().sandboxed();
    require(
        sandboxed == drill.kafka().sandboxed(),
        sandboxed
            ? "it lies in that run's sandbox, and this drill names a cluster"
            : "it lies on a cluster, and this drill names none");
    link(borrower);
    if (environment != null) {
      servers.borrow(environment);
    }
    requireIntact(servers.connect());
    borrower.save(ledger);
  }

  private void link(RunDirectory drain) {
    try {
      if (Files.exists(directory.sandbox())) {
        Files.createSymbolicLink(
            drain.sandbox(),
            drain.path().toRealPath().relativize(directory.sandbox().toRealPath()));
      }
    } catch (IOException e) {
      throw new DrillException("cannot link " + drain.sandbox() + " to the backlog's sandbox", e);
    }
  }

  static boolean lendsSandboxTo(RunDirectory drain) {
    return Files.isSymbolicLink(drain.sandbox()) && Files.exists(drain.sandbox());
  }

  private void requireIntact(ServerEnvironment servers) {
    KafkaAccess kafka = servers.servers().kafka();
    require(
        servers.missingTopic(stored).isEmpty(),
        "its topics are not on the cluster at " + kafka.bootstrap());
    List<TopicPartition> partitions =
        TopicPartitions.of(
            stored.drill(), stored.header().names(), stored.drill().workload().topicNames());
    try (Admin admin = kafka.admin()) {
      require(
          TopicPartitions.offsets(
                  admin, partitions, OffsetSpec.earliest(), "read where the logs start")
              .values()
              .stream()
              .allMatch(start -> start == 0),
          "retention has deleted part of it");
    }
  }

  RunNames names(Drill drill, String drain) {
    RunNames built = stored.header().names();
    RunNames own = RunNames.of(drill, built.backlog(), drain);
    return new RunNames(built.backlog(), drain, built.topics(), own.groups(), own.tables());
  }

  /** Returns what the backlog's run measured of its mirrored topics. */
  Map<String, MirroredWorkload.Traffic> mirroredTraffic() {
    return MirroredWorkload.trafficOf(stored.drill());
  }

  Map<String, Long> messagesByTopic() {
    Map<String, Long> messages = new HashMap<>();
    tallyOf(stored.drill(), ledger)
        .load()
        .topics()
        .forEach((topic, volume) -> messages.put(topic, volume.messages()));
    return messages;
  }

  /** Returns a tally of what the producers of a backlog sent, as its ledger records it. */
  static Tally tallyOf(Drill drill, Ledger ledger) {
    List<String> topics = drill.workload().topicNames();
    Map<String, LoadTally.Volume> volumes = new LinkedHashMap<>();
    long sent = 0;
    for (Ledger.Entry entry : ledger.streams()) {
      sent += entry.sent();
      volumes.merge(
          topics.get(entry.stream().topic()),
          new LoadTally.Volume(entry.acknowledged().size(), entry.bytes()),
          LoadTally.Volume::plus);
    }
    return new Tally(
        new LoadTally(sent, sent, volumes, 0, LatencyHistogram.NONE, 0, 0, null),
        Map.of(),
        0,
        0,
        0,
        null);
  }

  @Override
  public void close() {
    if (lock != null) {
      lock.close();
    }
  }
}
