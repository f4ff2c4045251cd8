package io.lagdrill.workflow.run;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.protocol.LatencyHistogram;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.TopicIds;
import io.lagdrill.infra.kafka.TopicPartitions;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunLock;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.runtime.fleet.CumulativeExecutor;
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
 * The topics and the ledger of one run, lent to others to drain. Those have groups and a schema of
 * their own, and never write to the topics or remove them. If the backlog lies in a sandbox, theirs
 * is a link to it.
 */
public final class KeptBacklog implements AutoCloseable {
  /** Under this name, a drain's tallies hold what its backlog's producers did. */
  private static final String TALLY = "backlog";

  private final RunDirectory directory;
  private final StoredRun record;
  private final Ledger ledger;
  private final @Nullable RunLock lock;
  private final @Nullable ServerEnvironment environment;

  private KeptBacklog(
      RunDirectory directory, @Nullable RunLock lock, @Nullable ServerEnvironment environment) {
    this.directory = directory;
    this.lock = lock;
    this.environment = environment;
    record = directory.read();
    ledger = directory.readLedger();
  }

  /** Of a run that no process owns. Until this is closed, it cannot be resumed or cleaned. */
  public static KeptBacklog open(RunDirectory directory) {
    RunNames names = directory.read().header().names();
    RunLock lock = RunLock.take(directory);
    try {
      KeptBacklog kept = new KeptBacklog(directory, lock, null);
      kept.require(
          names.backlog().equals(names.drain()),
          "it only drained the backlog of run " + names.backlog() + "; name that run");
      kept.require(
          !kept.record.cleaned(), "its topics have been removed; --keep keeps them after a pass");
      kept.require(!kept.ledger.streams().isEmpty(), "it sent no message");
      return kept;
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** Of a run that has drilled and is still open, whose servers then stay up between drains. */
  public static KeptBacklog of(Run builder) {
    builder.leaveCluster();
    return new KeptBacklog(builder.directory(), null, builder.site());
  }

  private void require(boolean holds, String why) {
    if (!holds) {
      throw new UsageException("cannot drain the backlog of " + directory.path() + ": " + why);
    }
  }

  /**
   * Gives a new run the servers and the ledger, once the backlog is known to be what it expects.
   */
  void lendTo(Run run) {
    Drill drill = run.drill();
    Map<String, String> built = DrillLoader.flat(record.drill());
    Map<String, String> wanted = DrillLoader.flat(drill);
    for (String key :
        new TreeSet<>(Stream.concat(built.keySet().stream(), wanted.keySet().stream()).toList())) {
      require(
          !key.startsWith("workload.")
              || key.equals("workload.rate")
              || Objects.equals(built.get(key), wanted.get(key)),
          "it was built with %s %s, and this drill has it %s"
              .formatted(
                  key, built.getOrDefault(key, "left out"), wanted.getOrDefault(key, "left out")));
    }
    require(
        record.drill().workload().topicNames().equals(drill.workload().topicNames()),
        "this drill lists the topics in another order");
    boolean sandboxed = record.drill().kafka().sandboxed();
    require(
        sandboxed == drill.kafka().sandboxed(),
        sandboxed
            ? "it lies in that run's sandbox, and this drill names a cluster"
            : "it lies on a cluster, and this drill names none");
    link(run.directory());
    if (environment != null) {
      run.borrow(environment);
    }
    requireIntact(run.site().servers().kafka());
    run.directory().save(ledger);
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

  private void requireIntact(KafkaAccess kafka) {
    try (Admin admin = kafka.admin()) {
      require(
          TopicIds.list(admin)
              .loss(record.header().names().topics().values(), record.topicIds())
              .isEmpty(),
          "its topics are not on the cluster at " + kafka.bootstrap());
      Map<TopicPartition, OffsetSpec> earliest = new HashMap<>();
      TopicPartitions.of(
              record.drill(), record.header().names(), record.drill().workload().topicNames())
          .forEach(partition -> earliest.put(partition, OffsetSpec.earliest()));
      require(
          KafkaAccess.await(admin.listOffsets(earliest).all(), "read where the logs start")
              .values()
              .stream()
              .allMatch(start -> start.offset() == 0),
          "retention has deleted part of it");
    }
  }

  RunNames names(Drill drill, String drain) {
    RunNames built = record.header().names();
    RunNames own = RunNames.of(drill, built.backlog(), drain);
    return new RunNames(built.backlog(), drain, built.topics(), own.groups(), own.tables());
  }

  /** Messages by topic. */
  Map<String, Long> messages() {
    Map<String, Long> messages = new HashMap<>();
    tallyOf(record.drill(), ledger)
        .load()
        .topics()
        .forEach((topic, volume) -> messages.put(topic, volume.messages()));
    return messages;
  }

  /** For a run that drains another's backlog, adds what that run sent. */
  static CumulativeExecutor counted(CumulativeExecutor executor, StoredRun record) {
    RunNames names = record.header().names();
    if (names.backlog().equals(names.drain())) {
      return executor;
    }
    Map<String, Tally> earlier = new LinkedHashMap<>(executor.earlier());
    earlier.put(TALLY, tallyOf(record.drill(), executor.earlierLedger()));
    return new CumulativeExecutor(executor.workers(), earlier, executor.earlierLedger());
  }

  private static Tally tallyOf(Drill drill, Ledger ledger) {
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
        new LoadTally(sent, sent, volumes, 0, LatencyHistogram.NONE, 0, null),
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
