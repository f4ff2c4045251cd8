package io.lagdrill.workflow.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.DaemonThreads;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.journal.PartitionRow;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunProgress;
import io.lagdrill.journal.TimeSeries;
import io.lagdrill.runtime.probe.LagReading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Writes each tick to the run directory on a thread of its own, so that a slow disk delays no
 * order.
 */
final class RunRecorder implements Executor, AutoCloseable {
  /**
   * A file of this size is deleted when a write fails, so that a full disk has room to record that.
   */
  private static final int RESERVE_BYTES = 8 * 1024 * 1024;

  /** The partitions are sampled again once the phase is older by this share. */
  private static final double PARTITION_SAMPLE_SPACING = 0.05;

  private final RunDirectory directory;
  private final Drill drill;
  private final Map<String, String> topicNames = new HashMap<>();
  private final TimeSeries.Appender series;
  private final Path reserve;
  private final ExecutorService writer = DaemonThreads.newExecutor("recorder");
  private final AtomicReference<@Nullable Runnable> snapshot = new AtomicReference<>();
  private volatile @Nullable String failure;
  private double partitionsAt;

  RunRecorder(RunDirectory directory, Drill drill, RunNames names) {
    this.directory = directory;
    this.drill = drill;
    names.topics().forEach((name, onCluster) -> topicNames.put(onCluster, name));
    series = new TimeSeries.Appender(directory, drill);
    reserve = directory.path().resolve(".reserve");
    byte[] noise = new byte[RESERVE_BYTES];
    new SplittableRandom(0).nextBytes(noise);
    try {
      Files.write(reserve, noise);
    } catch (IOException e) {
      release();
      throw new DrillException("cannot write to " + directory.path(), e);
    }
  }

  /**
   * {@code before} is the state during the second that the sample describes. A second in which a
   * recovery was {@code held} belongs to no phase.
   */
  void tick(
      EngineState before,
      EngineState after,
      boolean held,
      TickSample sample,
      Tally tally,
      LagReading lags,
      Instant time) {
    Map<String, Double> values = new HashMap<>();
    sample.readings().forEach((key, reading) -> values.put(key, reading.value()));
    values.put(TimeSeries.ORDERED_LOAD, before.order().load().perSecond());
    tally
        .groups()
        .forEach((name, group) -> {
          values.put(TimeSeries.cap(name), before.order().group(name).cap());
          group
              .counts()
              .forEach(
                  (counter, count) -> values.put(TimeSeries.count(counter, name), (double) count));
        });
    String phase = held ? "" : drill.phases().get(before.current().index()).name();
    execute(() -> series.add(sample.elapsed(), time, phase, values));
    boolean phaseEnds =
        after.ending() != null || after.current().index() != before.current().index();
    if (phaseEnds
        || sample.elapsed() - partitionsAt >= after.current().clock() * PARTITION_SAMPLE_SPACING) {
      partitionsAt = sample.elapsed();
      execute(() -> directory.add(rows(lags, sample.elapsed())));
    }
  }

  /** Queues a snapshot of the run. If the disk falls behind, only the newest is written. */
  void save(RunProgress progress, Ledger ledger) {
    snapshot.set(() -> {
      directory.save(ledger);
      directory.save(progress);
    });
    execute(() -> Optional.ofNullable(snapshot.getAndSet(null)).ifPresent(Runnable::run));
  }

  private void attempt(Runnable write) {
    try {
      write.run();
    } catch (DrillException e) {
      failure = requireNonNullElse(failure, e.getMessage());
      if (release()) {
        attempt(write);
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      failure =
          requireNonNullElse(
              failure, DrillException.explain("cannot write to " + directory.path(), e));
    }
  }

  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /**
   * Queues a write. If it fails, {@link #failure} says why, and it is retried once the reserve is
   * freed.
   */
  @Override
  public void execute(Runnable write) {
    writer.execute(() -> attempt(write));
  }

  private List<PartitionRow> rows(LagReading reading, double elapsed) {
    List<PartitionRow> rows = new ArrayList<>();
    for (String group : drill.groups().keySet()) {
      LagReading.Lag lag = reading.lags().get(group);
      LagReading.Members members = reading.members().get(group);
      for (LagReading.Partition partition :
          lag == null ? List.<LagReading.Partition>of() : lag.partitions()) {
        TopicPartition id = partition.id();
        rows.add(
            new PartitionRow(
                elapsed,
                group,
                requireNonNull(topicNames.get(id.topic())),
                id.partition(),
                partition.lag(),
                partition.end(),
                members == null ? "" : members.owners().getOrDefault(id, "")));
      }
    }
    return rows;
  }

  private boolean release() {
    return reserve.toFile().delete();
  }

  /** Waits for the writes that are queued. */
  @Override
  public void close() {
    if (!DaemonThreads.shutDownAndAwait(writer, Duration.ofMinutes(2))) {
      failure = "writes to " + directory.path() + " do not end";
    }
    release();
  }
}
