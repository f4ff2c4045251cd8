package io.lagdrill.run;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.protocol.LoadTally;
import io.lagdrill.protocol.Tally;
import io.lagdrill.signal.Gauge;
import io.lagdrill.signal.Reading;
import java.util.EnumMap;
import java.util.Map;

/**
 * Keeps disk protection seeing when a server will not say what the run has written: the last figure
 * it gave, if any, plus the uncompressed bytes sent since.
 */
final class DiskEstimate {
  /** A record's framing and stamp, or a row's columns and index entry. */
  private static final int OVERHEAD = 100;

  private final Drill drill;
  private final int brokers;
  private final Map<Gauge, Double> correction = new EnumMap<>(Gauge.class);

  DiskEstimate(Drill drill, int brokers) {
    this.drill = drill;
    this.brokers = brokers;
  }

  void addTo(Map<String, Reading> readings, Tally tally, double now) {
    double kafka = 0;
    for (Map.Entry<String, LoadTally.Volume> topic : tally.load().topics().entrySet()) {
      LoadTally.Volume volume = topic.getValue();
      kafka +=
          (volume.bytes() + (double) volume.messages() * OVERHEAD)
              * drill.replicationOf(topic.getKey(), brokers);
    }
    add(readings, Gauge.KAFKA_WRITTEN, kafka, now);
    double postgres = 0;
    for (String name : drill.groups().keySet()) {
      if (drill.group(name).writesToDatabase()) {
        GroupTally group = tally.group(name);
        boolean full = drill.group(name).sink().payload() == SinkSpec.Payload.FULL;
        postgres +=
            (full ? group.count(GroupTally.Counter.BYTES) : 0)
                + (double) group.count(GroupTally.Counter.DRAINED) * OVERHEAD;
      }
    }
    add(readings, Gauge.POSTGRES_WRITTEN, postgres, now);
  }

  private void add(Map<String, Reading> readings, Gauge gauge, double estimate, double now) {
    Reading measured = readings.get(gauge.key());
    if (measured != null) {
      correction.put(gauge, measured.value() - estimate);
    } else {
      readings.put(gauge.key(), Reading.at(estimate + correction.getOrDefault(gauge, 0.0), now));
    }
  }
}
