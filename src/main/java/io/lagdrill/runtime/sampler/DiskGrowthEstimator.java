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
 * Tells disk protection what the run has written to one server since its last reading, and what
 * each further message will add. While the server gives no reading, an estimate stands in for one.
 */
final class DiskGrowthEstimator {

  /**
   * What the team's own statement is taken to write for a message, until that has been measured.
   */
  private static final double UNMEASURED_SQL_BYTES = 256.0 * Bytes.KB;

  /** Files grow a page at a time, so fewer messages than this say little about their size. */
  private static final int FEW_MESSAGES = 10;

  private static final int MOST_TICKS = 120;

  private final Gauge written;
  private final Gauge sinceRead;
  private final Gauge perMessage;
  private final double assumedBytes;
  private final Function<Tally, LoadTally.Volume> counted;
  private final Deque<Mark> ticks = new ArrayDeque<>();
  private @Nullable Measured first;
  private @Nullable Measured latest;
  private double bytesPerMessage;
  private double latestBytes;

  /** The messages at one time, and their bytes before compression. */
  private record Mark(double elapsed, double messages, double bytes) {}

  private record Measured(double onDisk, Mark at) {}

  private DiskGrowthEstimator(
      Gauge written,
      Gauge sinceRead,
      Gauge perMessage,
      double assumedBytes,
      Function<Tally, LoadTally.Volume> counted) {
    this.written = written;
    this.sinceRead = sinceRead;
    this.perMessage = perMessage;
    this.assumedBytes = assumedBytes;
    this.counted = counted;
    bytesPerMessage = assumedBytes;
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
    boolean ownSql = drill.groups().values().stream().anyMatch(Group::runsUserSql);
    boolean values = drill.groups().values().stream().anyMatch(DiskGrowthEstimator::storesValues);
    return new DiskGrowthEstimator(
        Gauge.POSTGRES_WRITTEN,
        Gauge.POSTGRES_SINCE_READ,
        Gauge.POSTGRES_PER_MESSAGE,
        (values ? meanBytes(drill) : 0)
            + RowSizeEstimator.ROW_OVERHEAD
            + (ownSql ? UNMEASURED_SQL_BYTES : 0),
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
                          messages, bytes + messages * RowSizeEstimator.ROW_OVERHEAD));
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
    LoadTally.Volume volume = counted.apply(tally);
    Mark now = new Mark(elapsed, (double) volume.messages(), (double) volume.bytes());
    ticks.addLast(now);
    if (ticks.size() > MOST_TICKS) {
      ticks.removeFirst();
    }
    Reading reading = readings.get(written.key());
    if (reading != null) {
      learn(new Measured(reading.value(), at(reading.to())));
    }
    Measured last = requireNonNullElse(latest, new Measured(0, new Mark(0, 0, 0)));
    double since = (now.messages() - last.at().messages()) * latestBytes;
    if (reading == null) {
      // While the server is silent, compression is not counted on.
      double uncompressed = now.bytes() - last.at().bytes();
      readings.put(written.key(), Reading.at(last.onDisk() + uncompressed, elapsed));
      since = Math.max(0, since - uncompressed);
    }
    readings.put(sinceRead.key(), Reading.at(since, elapsed));
    readings.put(perMessage.key(), Reading.at(bytesPerMessage, elapsed));
  }

  /**
   * Pacing goes by the larger of the cost so far and the latest cost, so a change counts at once.
   */
  private void learn(Measured next) {
    Measured start = requireNonNullElse(first, next);
    Measured previous = requireNonNullElse(latest, next);
    double messages = next.at().messages() - previous.at().messages();
    if (messages >= FEW_MESSAGES) {
      latestBytes = Math.max(0, next.onDisk() - previous.onDisk()) / messages;
    }
    double overall =
        (next.onDisk() - start.onDisk() + assumedBytes)
            / (next.at().messages() - start.at().messages() + 1);
    bytesPerMessage = Math.max(1, Math.max(overall, latestBytes));
    first = start;
    latest = next;
  }

  /** The counts at a time between two ticks. */
  private Mark at(double elapsed) {
    Mark later = ticks.getLast();
    for (Iterator<Mark> each = ticks.descendingIterator(); each.hasNext(); ) {
      Mark mark = each.next();
      if (mark.elapsed() <= elapsed) {
        double part =
            mark.equals(later)
                ? 0
                : (elapsed - mark.elapsed()) / (later.elapsed() - mark.elapsed());
        return new Mark(
            elapsed,
            mark.messages() + part * (later.messages() - mark.messages()),
            mark.bytes() + part * (later.bytes() - mark.bytes()));
      }
      later = mark;
    }
    return later;
  }
}
