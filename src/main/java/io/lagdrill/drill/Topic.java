package io.lagdrill.drill;

import io.lagdrill.core.unit.Share;
import io.lagdrill.drill.Setting.Content;
import io.lagdrill.drill.Setting.Smoke;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One entry of {@code workload.topics}, which describes a topic and its messages. */
public record Topic(
    @Setting(max = "100%", value = "Its share of messages. Topics without one divide what is left.")
        @Nullable Share share,
    @Setting(min = "1", max = "10k", defaultValue = "6", value = "Partitions.") int partitions,
    @Setting(
            smoke = Smoke.LEFT_OUT,
            min = "1",
            max = "100",
            value = "Overrides `kafka.replication`.")
        @Nullable Integer replication,
    @Setting("Overrides `workload.sizes`.") @Nullable SizeMix sizes,
    @Setting("JSON with generated fields, such as `{{uuid}}`, in place of plain values.")
        @Nullable Template template,
    @Setting("A file with a real message on each line, or a folder with one in each file.")
        @Nullable Path samples,
    @Setting(
            smoke = Smoke.LEFT_OUT,
            value = "A topic of the `mirror` cluster, whose messages are masked and copied live.")
        @Nullable String mirror,
    @Setting("An `.avsc` or `.proto` file. Values are then Avro or Protobuf.")
        @Nullable Path schema,
    @Setting("The type of the values, if the schema has several.") @Nullable String message,
    @Setting("The field that identifies a message. Its values are unique to the run.")
        @Nullable String id,
    @Setting("Fields of samples or mirrored messages that change at each send, by path.")
        Map<String, FieldKind> fields,
    @Setting("Fields of samples or mirrored messages that refer to other rows, by path.")
        Map<String, KeySpec> references,
    @Setting("Keys, which then choose the partitions. Left out, messages have none.")
        @Nullable KeySpec keys,
    @Setting("Makes the `id` field the key, in place of `keys`.") @Nullable String keyField,
    @Setting("How a key becomes bytes. Left out, as text.") @Nullable KeyEncoding keyEncoding,
    @Setting("An `.avsc` or `.proto` file for the keys. Each of its fields gets the key.")
        @Nullable Path keySchema,
    @Setting("Headers by name, as texts with fields such as `{{uuid}}`.")
        Map<String, TextTemplate> headers,
    @Setting(content = Content.TOPIC_SETTINGS, value = "Topic settings passed to Kafka.")
        Map<String, String> config) {

  /** This is Kafka's default for {@code max.message.bytes}. */
  public static final int DEFAULT_MAX_MESSAGE_BYTES = 1_048_588;

  /** Returns whether the values come from a template, a schema or samples, and are not plain. */
  public boolean hasOwnValues() {
    return template != null || schema != null || samples != null;
  }

  public boolean keyed() {
    return keys != null || keyField != null;
  }

  /**
   * Returns whether {@code sizes} were measured from the messages, and not worked out from a
   * template's text.
   */
  public boolean hasMeasuredSizes() {
    return samples != null
        || schema != null
        || id != null
        || (keys != null && (keys.format() != null || keys.range() != null));
  }

  /** Returns whether anything in a sample changes when it is sent. */
  public boolean changesSamples() {
    return id != null || !fields.isEmpty() || !references.isEmpty();
  }

  /** Returns the most bytes that the key and the headers of the drill file can take. */
  public int maxKeyAndHeaderBytes() {
    int key = keys != null ? keys.maxKeyBytes() : keyField != null ? IdFormat.MAX_WIDTH : 0;
    return key
        + headers.entrySet().stream()
            .mapToInt(header ->
                header.getKey().length() + new Template("", header.getValue().parts()).maxBytes())
            .sum();
  }
}
