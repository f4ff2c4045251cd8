package io.lagdrill.plan;

import io.lagdrill.drill.Workload;

/** What a message takes in a topic's log, and on the wire. */
final class RecordSize {
  /** A record's lengths and deltas, and its stamp. */
  private static final int FRAMING = 38;

  private RecordSize() {}

  static double of(Workload workload, String topic, String codec) {
    double ratio = codec.equals("none") ? 1 : workload.compressibility();
    return FRAMING + workload.sizesOf(topic).meanBytes() / ratio;
  }
}
