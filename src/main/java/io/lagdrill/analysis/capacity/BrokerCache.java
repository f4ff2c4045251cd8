package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.journal.EnvironmentInfo;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Whether the brokers served a run's slowest recovery from memory, and what a backlog that outgrows
 * it may cost.
 *
 * @param backlog the recovery's peak lag
 * @param heldBytes the part of that backlog that each broker held
 * @param messageBytes what a message of it makes each broker read
 * @param servedBytes the part of it that each broker served
 * @param readBytes what the busiest broker read from its disk meanwhile, if that is known
 */
public record BrokerCache(
    Source source,
    double backlog,
    double heldBytes,
    double messageBytes,
    double servedBytes,
    OptionalDouble readBytes,
    @Nullable Long memoryBytes) {
  /**
   * The slow end of a range has each broker read at this speed, which is that of one spinning disk.
   */
  public static final double SLOW_DISK_BYTES_PER_SECOND = 100.0 * Bytes.MB;

  /** A backlog came from the page cache if less than this share of it was read from disk. */
  private static final double MIN_DISK_READ_SHARE = 0.1;

  /** The reading of the disk is a second or two late, so it misses most of a shorter recovery. */
  private static final double MIN_READ_SECONDS = 4;

  /** Where the backlog came from, and how that is known. */
  public enum Source {
    DISK,
    MEMORY_BY_READS,
    MEMORY_BY_SIZE,
    UNKNOWN
  }

  /** Returns empty if the run has no recovery, or no record of its servers. */
  public static Optional<BrokerCache> of(RunView view) {
    EnvironmentInfo environment = view.stored().environment();
    RecoveryResult slowest = view.slowest().orElse(null);
    LoadTally.Volume sent = view.total().load().acknowledged();
    if (environment == null || slowest == null || sent.messages() == 0) {
      return Optional.empty();
    }
    SeriesSlice rows = view.recovering(slowest.group());
    int replicas = environment.kafka().maxReplication();
    double written =
        view.rows().max(Gauge.KAFKA_WRITTEN.key()).orElse((double) sent.bytes() * replicas);
    double backlog = (double) slowest.phaseState().peakLag();
    double held = written / sent.messages() * backlog / environment.kafka().brokers();
    double served =
        held
            / replicas
            * Math.min(
                1,
                rows.sum(Signal.DRAIN_RATE.key(slowest.group())) / Math.max(1, slowest.startLag()));
    String diskRead = Signal.BROKER_DISK_READ.key();
    OptionalDouble read =
        rows.max(diskRead).isPresent()
            ? OptionalDouble.of(rows.sum(diskRead))
            : OptionalDouble.empty();
    Long memory = environment.kafka().memoryBytes();
    boolean dropped = view.stored().beganCold(slowest.phaseState().index());
    Source source = read.isPresent() ? Source.DISK : Source.UNKNOWN;
    if (read.isPresent() && read.getAsDouble() < MIN_DISK_READ_SHARE * served) {
      source =
          dropped && rows.seconds() < MIN_READ_SECONDS ? Source.UNKNOWN : Source.MEMORY_BY_READS;
    } else if (!dropped
        && memory != null
        && held < memory / 2.0
        && (read.isEmpty() || environment.client().besideServers())) {
      // On a shared machine, the disk reads may come from any process.
      source = Source.MEMORY_BY_SIZE;
    }
    return Optional.of(
        new BrokerCache(
            source,
            backlog,
            held,
            written / sent.messages() / replicas / environment.kafka().brokers(),
            served,
            read,
            memory));
  }

  /** Returns the backlog that fills the brokers' memory, if that is known. */
  public OptionalDouble fillingBacklog() {
    return memoryBytes == null || heldBytes == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(memoryBytes / heldBytes * backlog);
  }

  /**
   * Returns the backlog from which the brokers may be slower than in the run. It is infinite if the
   * run read from disk.
   */
  public double slowerFrom() {
    return source == Source.DISK
        ? Double.POSITIVE_INFINITY
        : Math.max(backlog, fillingBacklog().orElse(0));
  }

  /**
   * Returns the seconds that a slow disk adds to each message of a backlog. All of one that is
   * twice too large comes from disk.
   */
  double maxSecondsPerMessage(double otherBacklog) {
    double fromDisk = Math.max(0, Math.min(1, otherBacklog / Math.max(1, slowerFrom()) - 1));
    return fromDisk * messageBytes / SLOW_DISK_BYTES_PER_SECOND;
  }
}
