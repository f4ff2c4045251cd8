package io.lagdrill.workflow.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.file.SampleFile;
import io.lagdrill.drill.file.SpellingSuggester;
import io.lagdrill.drill.message.Message;
import io.lagdrill.infra.kafka.CompressedBatchSize;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.report.text.TerminalText;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads the latest messages of some topics, and writes a drill that produces similar ones.
 *
 * @param messages the maximum number of messages to read from each topic
 * @param keep the fields that are not masked
 * @param raw whether values are written unmasked
 */
public record SampleRunner(
    KafkaAccess kafka, List<String> topics, int messages, Set<String> keep, boolean raw) {
  /** A topic counts as JSON if this share of its values is JSON. Its other values are left out. */
  private static final double MIN_JSON_SHARE = 0.9;

  private static final int BATCH_BYTES = 64 * 1024;
  private static final int MAX_NAMES_SHOWN = 60;

  /** Writes {@code drill.yaml} and the samples into an empty directory, and says what they hold. */
  public String write(Path out) {
    List<TopicTail> tails =
        topics.stream().distinct().map(topic -> TopicTail.read(kafka, topic, messages)).toList();
    JsonMasker masker = new JsonMasker(keep);
    Map<String, List<JsonDocument>> json = new HashMap<>();
    for (TopicTail tail : raw ? List.<TopicTail>of() : tails) {
      JsonDocument.Field root = new JsonDocument.Field(null, "");
      List<JsonDocument> documents =
          tail.values().stream()
              .flatMap(value -> JsonDocument.parse(value, root).stream())
              .toList();
      masker.learn(documents, tail.keys());
      if (documents.size() >= MIN_JSON_SHARE * tail.values().size()) {
        json.put(tail.topic(), documents);
      }
    }
    Map<String, List<byte[]>> samples = new HashMap<>();
    for (TopicTail tail : tails) {
      samples.put(
          tail.topic(),
          raw
              ? tail.values()
              : json.getOrDefault(tail.topic(), List.of()).stream().map(masker::apply).toList());
    }
    Set<String> fields = masker.unmaskedPaths();
    for (String path : keep) {
      if (!fields.contains(path)) {
        throw new UsageException(
            "--keep-field: "
                + (json.isEmpty()
                    ? "these messages are not JSON"
                    : SpellingSuggester.unknown("field", path, fields)));
      }
    }
    TerminalText summary = new TerminalText();
    List<DraftDrill.Entry> entries = new ArrayList<>();
    for (TopicTail tail : tails) {
      List<byte[]> values = requireNonNull(samples.get(tail.topic()));
      DraftDrill.Entry entry =
          new DraftDrill.Entry(
              tail,
              SizeMix.of(tail.values().stream().mapToInt(value -> value.length).toArray()),
              KeySkew.of(tail.keys(), tail.totalMessages()).orElse(null),
              compressibility(tail.values()),
              values.isEmpty() ? null : tail.topic() + ".samples");
      if (entry.samples() != null) {
        save(out.resolve(entry.samples()), values.stream().map(SampleFile::line).toList());
      }
      entries.add(entry);
      describe(entry, values, summary);
    }
    save(out.resolve("drill.yaml"), List.of(DraftDrill.of(entries).getBytes(UTF_8)));
    if (!fields.isEmpty()) {
      summary.line(
          "Field names left as they are: ",
          fields.stream().limit(MAX_NAMES_SHOWN).collect(joining(", "))
              + (fields.size() > MAX_NAMES_SHOWN
                  ? " and " + (fields.size() - MAX_NAMES_SHOWN) + " more"
                  : ""));
    }
    return summary.toString();
  }

  private void describe(DraftDrill.Entry entry, List<byte[]> samples, TerminalText summary) {
    TopicTail tail = entry.tail();
    String written =
        samples.isEmpty()
            ? "none: only JSON can be masked, so the drill sends made-up values of these sizes;"
                + " --raw copies the real ones"
            : raw
                ? HumanFormat.exact(samples.size())
                    + ", NOT masked: treat the file as you would the topic"
                : "%s, masked%s; they compress %s to 1"
                    .formatted(
                        HumanFormat.exact(samples.size()),
                        keep.isEmpty() ? "" : " but for " + String.join(", ", keep),
                        HumanFormat.count(compressibility(samples)));
    summary
        .line(
            "",
            "%s: read %s of %s messages in %d partitions"
                .formatted(
                    tail.topic(),
                    HumanFormat.exact(tail.keys().size()),
                    HumanFormat.exact(tail.totalMessages()),
                    tail.partitions()))
        .table(
            "  ",
            List.of(
                List.of(
                    "rate",
                    tail.perSecond() > 0
                        ? HumanFormat.rate(tail.perSecond())
                        : "nothing in the last day"),
                List.of(
                    "sizes",
                    "%s on average, %s at most; they compress %s to 1"
                        .formatted(
                            HumanFormat.bytes(entry.sizes().meanBytes()),
                            HumanFormat.bytes(entry.sizes().largestBytes()),
                            HumanFormat.count(entry.compressibility()))),
                List.of("keys", entry.keys() == null ? "none" : DraftDrill.keys(entry.keys())),
                List.of("samples", written)))
        .gap();
  }

  /**
   * Returns the lz4 compression ratio of the values in batches. The size of the same batches with
   * empty values is subtracted, so that record overhead does not count.
   */
  private static double compressibility(List<byte[]> values) {
    double uncompressed = 0;
    double compressed = 0;
    List<Message> batch = new ArrayList<>();
    double batchBytes = 0;
    for (int i = 0; i < values.size(); i++) {
      batch.add(Message.of(null, values.get(i)));
      batchBytes += values.get(i).length;
      if (batchBytes >= BATCH_BYTES || i == values.size() - 1) {
        compressed +=
            CompressedBatchSize.ofBatch(batch, "lz4")
                - CompressedBatchSize.ofBatch(
                    batch.stream()
                        .map(message -> new Message(null, new byte[0], message.crc()))
                        .toList(),
                    "lz4");
        uncompressed += batchBytes;
        batchBytes = 0;
        batch.clear();
      }
    }
    return Math.max(1, Math.min(100, uncompressed / Math.max(1, compressed)));
  }

  private void save(Path file, List<byte[]> lines) {
    try {
      Files.createFile(file);
      if (raw && Files.getFileStore(file).supportsFileAttributeView("posix")) {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
      }
      try (OutputStream stream = new BufferedOutputStream(Files.newOutputStream(file))) {
        for (byte[] line : lines) {
          stream.write(line);
          stream.write('\n');
        }
      }
    } catch (IOException e) {
      throw new DrillException("cannot write " + file, e);
    }
  }
}
