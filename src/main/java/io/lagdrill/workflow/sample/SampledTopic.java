package io.lagdrill.workflow.sample;

import io.lagdrill.drill.KeySpec;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.mask.KeySkew;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.schema.SchemaFormat;
import io.lagdrill.drill.schema.SchemaSource;
import io.lagdrill.runtime.source.TopicTail;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All that {@code sample} has made of one topic.
 *
 * @param retention the source's retention settings, or null if they could not be read
 * @param lines the lines of its file of samples, which are none if it cannot be masked
 * @param outcome what became of its messages, in words
 * @param masked how the samples are sent, or null unless they were masked
 */
record SampledTopic(
    TopicTail tail,
    @Nullable Map<String, String> retention,
    List<byte[]> lines,
    String outcome,
    @Nullable Masked masked) {
  /** The formats of masked samples, and how their fields change. */
  record Masked(TopicFormats formats, SampledFields fields) {}

  String name() {
    return tail.topic();
  }

  SizeMix sizes() {
    return SizeMix.of(tail.values().stream().mapToInt(value -> value.length).toArray());
  }

  /** A topic that has been quiet for a day still gets a little traffic. */
  double perSecond() {
    return Math.max(0.01, tail.perSecond());
  }

  @Nullable KeySpec keys() {
    return masked != null
        ? masked.fields.keys
        : KeySkew.of(tail.keys(), tail.totalMessages()).orElse(null);
  }

  /** Returns the formats that have a schema, by "key" or "value". */
  Map<String, SchemaFormat> schemas() {
    return masked == null ? Map.of() : masked.formats.schemas();
  }

  /**
   * Returns where the schema of the "key" or the "value" is written, from the drill file. Its
   * imports lie beside it.
   */
  String schemaFile(String part) {
    SchemaSource source = Objects.requireNonNull(schemas().get(part)).source();
    String file = name() + (part.equals("key") ? "-key" : "") + source.language().extension;
    return source.imports().isEmpty() ? file : name() + "-" + part + "/" + file;
  }
}
