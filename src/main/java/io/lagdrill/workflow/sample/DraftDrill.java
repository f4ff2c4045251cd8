package io.lagdrill.workflow.sample;

import static java.util.stream.Collectors.joining;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.KeySpec;
import io.lagdrill.drill.RecordOverhead;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Topic;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Builds the drill file that {@code sample} writes. The file names no server, so it runs on the
 * sandbox until it is edited.
 */
final class DraftDrill {
  private static final double BACKLOG_BYTES = 200.0 * Bytes.MB;
  private static final double BACKLOG_MESSAGES = 100_000;
  private static final double BACKLOG_SECONDS = 10;

  /**
   * The measurements of one topic.
   *
   * @param samples the name of its file of samples, if it has one
   */
  record Entry(
      TopicTail tail,
      SizeMix sizes,
      @Nullable KeySpec keys,
      double compressibility,
      @Nullable String samples) {
    /** A topic that has been quiet for a day still gets a little traffic. */
    double perSecond() {
      return Math.max(0.01, tail.perSecond());
    }
  }

  private DraftDrill() {}

  static String of(List<Entry> entries) {
    double rate = entries.stream().mapToDouble(Entry::perSecond).sum();
    ToDoubleFunction<Entry> bytes = entry -> entry.perSecond() * entry.sizes.meanBytes();
    double uncompressed = entries.stream().mapToDouble(bytes).sum();
    double compressed =
        entries.stream()
            .mapToDouble(entry -> bytes.applyAsDouble(entry) / entry.compressibility)
            .sum();
    double backlog = Math.ceil(Math.min(BACKLOG_MESSAGES, BACKLOG_BYTES / (uncompressed / rate)));
    Entry busiest = Collections.max(entries, Comparator.comparingDouble(Entry::perSecond));
    StringBuilder topics = new StringBuilder();
    for (Entry entry : entries) {
      topics.append("    \"").append(entry.tail.topic()).append("\":\n");
      Consumer<String> line = text -> topics.append("      ").append(text).append('\n');
      // The busiest topic gets what the others leave, so the shares add up however they are
      // rounded.
      if (!entry.equals(busiest)) {
        line.accept("share: " + HumanFormat.share(entry.perSecond() / rate));
      }
      line.accept("partitions: " + entry.tail.partitions());
      if (entry.keys != null) {
        line.accept("keys: {" + keys(entry.keys) + "}");
      }
      String sizes =
          entry.sizes.entries().stream()
              .map(size -> new Bytes(size.bytes()).text() + ": " + HumanFormat.share(size.share()))
              .collect(joining(", ", "sizes: {", "}"));
      line.accept(
          entry.samples == null ? sizes : "samples: \"" + entry.samples + "\"\n      # " + sizes);
      if (entry.sizes.largestBytes() + 2 * RecordOverhead.IN_OWN_BATCH
          > Topic.DEFAULT_MAX_MESSAGE_BYTES) {
        line.accept("config: {max.message.bytes: " + 2L * entry.sizes.largestBytes() + "}");
      }
    }
    return """
    # Written by `lagdrill sample`. The workload is measured; make the groups and phases your own.
    name: sampled

    workload:
      rate: %s   # the mean of the last day; a drill should plan for the peak
      compressibility: %s   # of made-up values; samples compress as they are
      # producer: {compression.type: lz4}   # as your producers are set
      topics:
    %s
    groups:
      consumers:
        consumers: 3
        sink: {mode: batch, batch: 200}

    phases:
      - backlog: {rate: %s, until: %s}
      - recovery: {budget: 5m}\
    """
        .formatted(
            HumanFormat.rate(Math.max(1, rate)),
            HumanFormat.count(uncompressed / compressed),
            topics,
            HumanFormat.rate(Math.ceil(backlog / BACKLOG_SECONDS)),
            HumanFormat.count(backlog));
  }

  static String keys(KeySpec keys) {
    return "count: "
        + HumanFormat.count((double) keys.count().value())
        + (keys.zipf() == null ? "" : ", zipf: " + keys.zipf())
        + (keys.hot() == null ? "" : ", hot: " + keys.hot().text());
  }
}
