package io.lagdrill.journal.format;

import static io.lagdrill.journal.format.Conversions.mapValues;
import static io.lagdrill.journal.format.Conversions.throughJson;
import static java.util.Objects.requireNonNull;

import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LatencyHistogram;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Tally;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;

/** Converts the tallies of a run's processes to and from their stored form. */
public final class TallyMapper {
  private static final EnumWords<GroupTally.Counter> COUNTERS =
      new EnumWords<>(
          "counter",
          GroupTally.Counter.values(),
          counter ->
              switch (counter) {
                case DRAINED -> "DRAINED";
                case BYTES -> "BYTES";
                case STATEMENTS -> "STATEMENTS";
                case REDELIVERED -> "REDELIVERED";
                case CORRUPT -> "CORRUPT";
                case REJECTED -> "REJECTED";
                case FOREIGN -> "FOREIGN";
                case VANISHED -> "VANISHED";
                case FAILED_WRITES -> "FAILED_WRITES";
                case BREAKER_OPENS -> "BREAKER_OPENS";
                case ASSIGNMENTS -> "ASSIGNMENTS";
                case POLLS -> "POLLS";
                case WORK_NANOS -> "WORK_NANOS";
                case WRITE_NANOS -> "WRITE_NANOS";
                case PACED_NANOS -> "PACED_NANOS";
                case DEADLOCKS -> "DEADLOCKS";
                case BACKOFF_NANOS -> "BACKOFF_NANOS";
                case THROTTLED_NANOS -> "THROTTLED_NANOS";
              });

  private static final GroupTally.Gauges IDLE =
      new GroupTally.Gauges(0, 0, false, Double.POSITIVE_INFINITY, 0, null);

  private TallyMapper() {}

  /** Returns the word that is stored for a counter. */
  public static String word(GroupTally.Counter counter) {
    return COUNTERS.word(counter);
  }

  public static Map<String, StoredTally> toStored(Map<String, Tally> tallies) {
    return mapValues(
        tallies,
        tally ->
            new StoredTally(
                toStored(tally.load()),
                mapValues(tally.groups(), TallyMapper::toStored),
                tally.cpuSeconds()));
  }

  private static StoredTally.Load toStored(LoadTally load) {
    return new StoredTally.Load(
        load.sent(),
        mapValues(
            load.topics(), volume -> new StoredTally.Volume(volume.messages(), volume.bytes())),
        load.shortfall(),
        encode(load.latency()),
        load.lastError());
  }

  private static StoredTally.Group toStored(GroupTally group) {
    Map<String, Long> counts = new TreeMap<>();
    group.counts().forEach((counter, count) -> counts.put(word(counter), count));
    return new StoredTally.Group(
        counts, encode(group.latency()), encode(group.writeLatency()), encode(group.poolWait()));
  }

  /** Returns the tallies with the levels of idle processes, which have no send in flight. */
  public static Map<String, Tally> fromStored(Map<String, StoredTally> tallies) {
    return mapValues(
        tallies,
        tally ->
            new Tally(
                fromStored(tally.load()),
                mapValues(tally.groups(), TallyMapper::fromStored),
                0,
                0,
                tally.cpuSeconds(),
                null));
  }

  private static LoadTally fromStored(StoredTally.Load load) {
    return new LoadTally(
        load.sent(),
        load.sent(),
        mapValues(load.topics(), volume -> new LoadTally.Volume(volume.messages(), volume.bytes())),
        load.shortfall(),
        decode(load.latency()),
        0,
        0,
        load.lastError());
  }

  private static GroupTally fromStored(StoredTally.Group group) {
    Map<GroupTally.Counter, Long> counts = new EnumMap<>(GroupTally.Counter.class);
    group.counts().forEach((word, count) -> counts.put(COUNTERS.constant(word), count));
    return new GroupTally(
        counts,
        decode(group.latency()),
        decode(group.writeLatency()),
        decode(group.poolWait()),
        IDLE);
  }

  private static String encode(LatencyHistogram histogram) {
    return throughJson(histogram, String.class);
  }

  private static LatencyHistogram decode(String base64) {
    return throughJson(requireNonNull(base64), LatencyHistogram.class);
  }
}
