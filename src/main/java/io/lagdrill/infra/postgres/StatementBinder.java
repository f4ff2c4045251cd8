package io.lagdrill.infra.postgres;

import io.lagdrill.drill.NamedStatement;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.PlainFormat;
import io.lagdrill.drill.value.Scalars;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueFormat;
import java.nio.charset.StandardCharsets;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Binds a message to the parameters of the user's statement. Values are sent as untyped text, so
 * that Postgres parses each as its column's type. A bytea parameter gets the raw bytes.
 */
final class StatementBinder {
  private static final String INVALID_TEXT_REPRESENTATION = "22P02";

  private final List<Parameter> parameters = new ArrayList<>();
  private final List<String> topics;
  private final List<TopicFormats> formats;

  /**
   * A named parameter. {@code field} is its path in the value, and is empty for an attribute of the
   * Kafka record.
   */
  private record Parameter(String name, List<String> field, boolean bytea) {}

  /**
   * Creates a binder for topics with the given names and formats, in the order of the drill file.
   */
  StatementBinder(
      NamedStatement statement,
      ParameterMetaData described,
      List<String> topics,
      List<TopicFormats> formats)
      throws SQLException {
    this.topics = topics;
    this.formats = formats;
    for (String name : statement.parameters()) {
      parameters.add(
          new Parameter(
              name,
              NamedStatement.fieldOf(name),
              described.getParameterType(parameters.size() + 1) == Types.BINARY));
    }
  }

  void bind(PreparedStatement statement, SinkMessage message) throws SQLException {
    TopicFormats format = formats.get(message.rows().topicIndex());
    Value value = null;
    int index = 0;
    for (Parameter parameter : parameters) {
      try {
        Value bound;
        if (parameter.field.isEmpty()) {
          bound = recordAttribute(parameter, message, format);
        } else {
          value = value == null ? format.value().decode(message.value()) : value;
          bound = Objects.requireNonNullElse(value.at(parameter.field), Value.Word.NULL);
        }
        set(statement, ++index, parameter, bound);
      } catch (FormatException e) {
        throw new SQLException(
            value == null
                ? e.reason()
                : ":" + parameter.name + " cannot be bound, since " + e.reason(),
            INVALID_TEXT_REPRESENTATION);
      }
    }
  }

  private static void set(PreparedStatement statement, int index, Parameter parameter, Value value)
      throws SQLException {
    if (parameter.bytea && value instanceof Value.Binary(byte[] bytes)) {
      statement.setBytes(index, bytes);
      return;
    }
    String text = value == Value.Word.NULL ? null : text(value);
    if (parameter.bytea) {
      statement.setBytes(index, text == null ? null : text.getBytes(StandardCharsets.UTF_8));
    } else {
      statement.setObject(index, text, Types.OTHER);
    }
  }

  /**
   * An object or an array is bound as JSON. The driver would store a lone surrogate as a question
   * mark.
   */
  private static String text(Value value) {
    String leaf = value.asText();
    return leaf == null
        ? new String(JsonFormat.INSTANCE.encode(value), StandardCharsets.UTF_8)
        : Scalars.requireUnicode(leaf);
  }

  private Value recordAttribute(Parameter parameter, SinkMessage message, TopicFormats format) {
    SinkRows rows = message.rows();
    return switch (parameter.name) {
      case "key" -> whole(rows.key(message.row()), parameter, format.key());
      case "value" -> whole(message.value(), parameter, format.value());
      case "topic" -> new Value.Text(topics.get(rows.topicIndex()));
      case "partition" -> Value.Numeric.of(rows.partition());
      case "offset" -> Value.Numeric.of(message.offset());
      default -> new Value.Text(Instant.ofEpochMilli(rows.dueMillis(message.row())).toString());
    };
  }

  /** A key or a value that is not text by itself is decoded, unless its bytes are wanted. */
  private static Value whole(byte @Nullable [] bytes, Parameter parameter, ValueFormat format) {
    if (bytes == null || parameter.bytea) {
      return bytes == null ? Value.Word.NULL : new Value.Binary(bytes);
    }
    if (!format.equals(JsonFormat.INSTANCE) && !format.equals(PlainFormat.TEXT)) {
      return format.decode(bytes);
    }
    return new Value.Text(
        PlainFormat.utf8(bytes)
            .orElseThrow(() -> new FormatException(":" + parameter.name + " is not UTF-8 text")));
  }
}
