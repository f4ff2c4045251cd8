package io.lagdrill.workflow.sample;

import static java.util.stream.Collectors.joining;

import io.lagdrill.core.Json;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.IdFormat;
import io.lagdrill.drill.KeyEncoding;
import io.lagdrill.drill.KeySpec;
import io.lagdrill.drill.RecordOverhead;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.schema.SchemaFormat;
import io.lagdrill.drill.schema.SchemaSource;
import io.lagdrill.drill.value.PlainFormat;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/**
 * Builds the drill file that {@code sample} writes. The file names no server, so it runs on the
 * sandbox until it is edited.
 */
final class DraftDrill {
  private static final double BACKLOG_BYTES = 200.0 * Bytes.MB;
  private static final double BACKLOG_MESSAGES = 100_000;
  private static final double BACKLOG_SECONDS = 10;

  private DraftDrill() {}

  static String of(List<SampledTopic> entries) {
    double rate = entries.stream().mapToDouble(SampledTopic::perSecond).sum();
    ToDoubleFunction<SampledTopic> bytes = entry -> entry.perSecond() * entry.sizes().meanBytes();
    double uncompressed = entries.stream().mapToDouble(bytes).sum();
    double compressed =
        entries.stream()
            .mapToDouble(
                entry -> bytes.applyAsDouble(entry) / Compressibility.of(entry.tail().values()))
            .sum();
    double backlog = Math.ceil(Math.min(BACKLOG_MESSAGES, BACKLOG_BYTES / (uncompressed / rate)));
    String busiest =
        Collections.max(entries, Comparator.comparingDouble(SampledTopic::perSecond)).name();
    StringBuilder topics = new StringBuilder();
    for (SampledTopic entry : entries) {
      topics.append("    ").append(quoted(entry.name())).append(":\n");
      Consumer<String> line = text -> topics.append("      ").append(text).append('\n');
      // The busiest topic gets what the others leave, so the shares add up however they are
      // rounded.
      if (!entry.name().equals(busiest)) {
        line.accept("share: " + HumanFormat.share(entry.perSecond() / rate));
      }
      topic(entry, line);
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

  private static void topic(SampledTopic topic, Consumer<String> line) {
    line.accept("partitions: " + topic.tail().partitions());
    Map<String, String> config =
        new LinkedHashMap<>(Objects.requireNonNullElse(topic.retention(), Map.of()));
    config.remove("retention.bytes", "-1");
    SizeMix sizes = topic.sizes();
    if (sizes.largestBytes() + 2 * RecordOverhead.IN_OWN_BATCH > Topic.DEFAULT_MAX_MESSAGE_BYTES) {
      config.put("max.message.bytes", Long.toString(2L * sizes.largestBytes()));
    }
    if (!config.isEmpty()) {
      line.accept(
          config.entrySet().stream()
              .map(setting -> setting.getKey() + ": " + setting.getValue())
              .collect(joining(", ", "config: {", "}")));
    }
    KeySpec keys = topic.keys();
    if (keys != null) {
      line.accept("keys: {" + distribution(keys) + "}");
    }
    String mix =
        sizes.entries().stream()
            .map(size -> new Bytes(size.bytes()).text() + ": " + HumanFormat.share(size.share()))
            .collect(joining(", ", "sizes: {", "}"));
    if (topic.lines().isEmpty()) {
      line.accept(mix);
    } else {
      line.accept("samples: " + quoted(topic.name() + ".samples"));
      line.accept("# " + mix);
    }
    if (topic.masked() != null) {
      formats(topic, topic.masked().formats(), line);
      fields(topic.masked().fields(), line);
    }
  }

  private static void formats(SampledTopic topic, TopicFormats formats, Consumer<String> line) {
    if (formats.value() instanceof SchemaFormat schema) {
      line.accept("schema: " + quoted(topic.schemaFile("value")));
      if (schema.source().language() == SchemaSource.Language.PROTOBUF) {
        line.accept("message: " + schema.typeName());
      }
    }
    if (formats.key() instanceof SchemaFormat) {
      line.accept("key_schema: " + quoted(topic.schemaFile("key")));
    } else if (formats.key() instanceof PlainFormat(KeyEncoding encoding)
        && encoding != KeyEncoding.TEXT) {
      line.accept("key_encoding: " + encoding.name().toLowerCase(Locale.ROOT));
    }
  }

  private static void fields(SampledFields fields, Consumer<String> line) {
    if (fields.id != null) {
      line.accept("id: " + quoted(fields.id));
    }
    if (fields.keyField != null) {
      line.accept("key_field: " + quoted(fields.keyField));
    }
    if (!fields.fields.isEmpty()) {
      line.accept("fields:");
      fields.fields.forEach((path, kind) ->
          line.accept("  " + quoted(path) + ": " + kind.name().toLowerCase(Locale.ROOT)));
    }
    if (!fields.references.isEmpty()) {
      line.accept("references:   # for a foreign key, set each range to the rows of its table");
      fields.references.forEach(
          (path, spec) -> line.accept("  " + quoted(path) + ": {" + distribution(spec) + "}"));
    }
  }

  /**
   * Writes a text as YAML reads it back. The drill file would take a dollar sign for the start of a
   * variable.
   */
  private static String quoted(String text) {
    return text.matches("[A-Za-z][\\w.-]*") && !text.matches("(?i)null")
        ? text
        : Json.write(text.replace("${", "$${"));
  }

  static String distribution(KeySpec keys) {
    IdFormat format = keys.format();
    return "count: "
        + (keys.range() == null
            ? HumanFormat.count((double) keys.distinct())
            : Long.toString(keys.distinct()))
        + (keys.zipf() == null ? "" : ", zipf: " + keys.zipf())
        + (keys.hot() == null ? "" : ", hot: " + keys.hot().text())
        + (format == null ? "" : ", format: " + quoted(format.text()))
        + (keys.range() == null ? "" : ", range: " + keys.range().text());
  }
}
