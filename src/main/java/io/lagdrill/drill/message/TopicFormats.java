package io.lagdrill.drill.message;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.KeyEncoding;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.schema.FramedFormat;
import io.lagdrill.drill.schema.SchemaFiles;
import io.lagdrill.drill.schema.SchemaFormat;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.PlainFormat;
import io.lagdrill.drill.value.ValueFormat;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;

/** The formats of one topic's keys and values. */
public record TopicFormats(ValueFormat key, ValueFormat value) {
  /** Returns the formats that the drill file gives a topic, without a registry's frame. */
  public static TopicFormats of(Topic topic) {
    Path schema = topic.schema();
    Path keySchema = topic.keySchema();
    return new TopicFormats(
        keySchema == null
            ? new PlainFormat(Objects.requireNonNullElse(topic.keyEncoding(), KeyEncoding.TEXT))
            : TopicException.at("key_schema", () -> SchemaFiles.parse(keySchema, null)),
        schema == null
            ? JsonFormat.INSTANCE
            : TopicException.at("schema", () -> SchemaFiles.parse(schema, topic.message())));
  }

  /**
   * Returns the same with frames of the right size if a drill has a registry, for messages that are
   * only measured.
   */
  public TopicFormats framedAsFor(Drill drill) {
    return mapSchemas(
        (_, bare) -> drill.kafka().registry() == null ? bare : new FramedFormat(bare, 0));
  }

  /** Returns the formats that have a schema, by "key" or "value". */
  public Map<String, SchemaFormat> schemas() {
    Map<String, SchemaFormat> schemas = new LinkedHashMap<>();
    TopicFormats _ =
        mapSchemas((part, schema) -> {
          schemas.put(part, schema);
          return schema;
        });
    return schemas;
  }

  /**
   * Returns the same with another format for each that has a schema. The function is told "key" or
   * "value".
   */
  public TopicFormats mapSchemas(BiFunction<String, SchemaFormat, ValueFormat> other) {
    return new TopicFormats(
        key instanceof SchemaFormat schema ? other.apply("key", schema) : key,
        value instanceof SchemaFormat schema ? other.apply("value", schema) : value);
  }
}
