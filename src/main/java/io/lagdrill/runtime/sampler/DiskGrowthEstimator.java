package io.lagdrill.runtime.sampler;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.RecordOverhead;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.postgres.RowSizeEstimator;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Estimates, for disk protection, how many bytes the run has written to one server since its last
 * reading, and how many each further message will add. While the server gives no reading, an
 * estimate from the tallies takes its place.
 */
final class DiskGrowthEstimator {

  /** A user's SQL statement is assumed to write this much per message until it is measured. */
  private static final double UNMEASURED_SQL_BYTES = 256.0 * Bytes.KB;

  /** Files grow a page at a time, so fewer messages than this say little about the cost of one. */
  private static final int MIN_MESSAGES = 10;

  private static final int MAX_TICKS = 120;

  private final Gauge written;
  private final Gauge sinceRead;
  private final Gauge perMessage;
  private final double assumedBytesPerMessage;
  private final Function<Tally, LoadTally.Volume> volumeOf;
  private final Deque<Totals> ticks = new ArrayDeque<>();
  private @Nullable Measurement first;
  private @Nullable Measurement latest;
  private double bytesPerMessage;
  private double latestBytesPerMessage;

  /** The messages written up to one time, and their bytes before compression. */
  private record Totals(double elapsed, double messages, double bytes) {}

  private record Measurement(double onDisk, Totals at) {}

  private DiskGrowthEstimator(
      Gauge written,
      Gauge sinceRead,
      Gauge perMessage,
      double assumedBytesPerMessage,
      Function<Tally, LoadTally.Volume> volumeOf) {
    this.written = written;
    this.sinceRead = sinceRead;
    this.perMessage = perMessage;
    this.assumedBytesPerMessage = assumedBytesPerMessage;
    this.volumeOf = volumeOf;
    bytesPerMessage = assumedBytesPerMessage;
  }

  static DiskGrowthEstimator ofKafka(Drill drill, int brokers) {
    int replicas =
        drill.workload().topicNames().stream()
            .mapToInt(topic -> drill.replicationOf(topic, brokers))
            .max()
            .orElseThrow();
    return new DiskGrowthEstimator(
        Gauge.KAFKA_WRITTEN,
        Gauge.KAFKA_SINCE_READ,
        Gauge.KAFKA_PER_MESSAGE,
        (meanBytes(drill) + RecordOverhead.IN_OWN_BATCH) * replicas,
        tally -> {
          LoadTally.Volume all = LoadTally.Volume.NONE;
          for (Map.Entry<String, LoadTally.Volume> topic : tally.load().topics().entrySet()) {
            long messages = topic.getValue().messages();
            long bytes = topic.getValue().bytes() + messages * RecordOverhead.IN_OWN_BATCH;
            all =
                all.plus(
                    new LoadTally.Volume(
                        messages, bytes * drill.replicationOf(topic.getKey(), brokers)));
          }
          return all;
        });
  }

  static DiskGrowthEstimator ofPostgres(Drill drill) {
    boolean userSql = drill.groups().values().stream().anyMatch(Group::runsUserSql);
    boolean storesValues =
        drill.groups().values().stream().anyMatch(DiskGrowthEstimator::storesValues);
    return new DiskGrowthEstimator(
        Gauge.POSTGRES_WRITTEN,
        Gauge.POSTGRES_SINCE_READ,
        Gauge.POSTGRES_PER_MESSAGE,
        (storesValues ? meanBytes(drill) : 0)
            + RowSizeEstimator.ROW_OVERHEAD_BYTES
            + (userSql ? UNMEASURED_SQL_BYTES : 0),
        tally -> {
          LoadTally.Volume all = LoadTally.Volume.NONE;
          for (Map.Entry<String, Group> group : drill.groups().entrySet()) {
            if (group.getValue().writesToDatabase()) {
              GroupTally counts = tally.group(group.getKey());
              long messages = counts.count(GroupTally.Counter.DRAINED);
              long bytes =
                  storesValues(group.getValue()) ? counts.count(GroupTally.Counter.BYTES) : 0;
              all =
                  all.plus(
                      new LoadTally.Volume(
                          messages, bytes + messages * RowSizeEstimator.ROW_OVERHEAD_BYTES));
            }
          }
          return all;
        });
  }

  private static boolean storesValues(Group group) {
    return group.writesToDatabase() && group.sink().payload() == SinkSpec.Payload.FULL;
  }

  private static double meanBytes(Drill drill) {
    return drill.workload().meanBytes(drill.workload().shares());
  }

  void addTo(Map<String, Reading> readings, Tally tally, double elapsed) {
    LoadTally.Volume volume = volumeOf.apply(tally);
    Totals now = new Totals(elapsed, (double) volume.messages(), (double) volume.bytes());
    ticks.addLast(now);
    if (ticks.size() > MAX_TICKS) {
      ticks.removeFirst();
    }
    Reading reading = readings.get(written.key());
    if (reading != null) {
      updateCost(new Measurement(reading.value(), totalsAt(reading.to())));
    }
    Measurement last = requireNonNullElse(latest, new Measurement(0, new Totals(0, 0, 0)));
    double bytesSinceRead = (now.messages() - last.at().messages()) * latestBytesPerMessage;
    if (reading == null) {
      // Without a reading, the estimate assumes that nothing is compressed.
      double uncompressed = now.bytes() - last.at().bytes();
      readings.put(written.key(), Reading.at(last.onDisk() + uncompressed, elapsed));
      bytesSinceRead = Math.max(0, bytesSinceRead - uncompressed);
    }
    readings.put(sinceRead.key(), Reading.at(bytesSinceRead, elapsed));
    readings.put(perMessage.key(), Reading.at(bytesPerMessage, elapsed));
  }

  /**
   * Updates the bytes per message to the larger of the run's average and the cost between the last
   * two readings, so that a rise counts at once.
   */
  private void updateCost(Measurement next) {
    Measurement start = requireNonNullElse(first, next);
    Measurement previous = requireNonNullElse(latest, next);
    double messages = next.at().messages() - previous.at().messages();
    if (messages >= MIN_MESSAGES) {
      latestBytesPerMessage = Math.max(0, next.onDisk() - previous.onDisk()) / messages;
    }
    double overall =
        (next.onDisk() - start.onDisk() + assumedBytesPerMessage)
            / (next.at().messages() - start.at().messages() + 1);
    bytesPerMessage = Math.max(1, Math.max(overall, latestBytesPerMessage));
    first = start;
    latest = next;
  }

  /** Interpolates the totals at a time between two ticks. */
  private Totals totalsAt(double elapsed) {
    Totals later = ticks.getLast();
    for (Iterator<Totals> each = ticks.descendingIterator(); each.hasNext(); ) {
      Totals totals = each.next();
      if (totals.elapsed() <= elapsed) {
        double fraction =
            totals.equals(later)
                ? 0
                : (elapsed - totals.elapsed()) / (later.elapsed() - totals.elapsed());
        return new Totals(
            elapsed,
            totals.messages() + fraction * (later.messages() - totals.messages()),
            totals.bytes() + fraction * (later.bytes() - totals.bytes()));
      }
      later = totals;
    }
    return later;
  }
}
