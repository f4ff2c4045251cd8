package io.lagdrill.infra.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import io.lagdrill.drill.NamedStatement;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Binds a message to the parameters of the user's statement. Values are sent as untyped text, so
 * that Postgres parses each as its column's type. A bytea parameter gets the raw bytes.
 */
final class StatementBinder {
  private static final String INVALID_TEXT_REPRESENTATION = "22P02";
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

  private final List<Parameter> parameters = new ArrayList<>();
  private final List<String> topics;

  /**
   * A named parameter. {@code field} points into the JSON value, and is null for an attribute of
   * the Kafka record, such as its key.
   */
  private record Parameter(String name, @Nullable JsonPointer field, boolean bytea) {}

  StatementBinder(NamedStatement statement, ParameterMetaData described, List<String> topics)
      throws SQLException {
    this.topics = topics;
    for (String name : statement.parameters()) {
      List<String> field = NamedStatement.fieldOf(name);
      parameters.add(
          new Parameter(
              name,
              field.isEmpty() ? null : JsonPointer.compile("/" + String.join("/", field)),
              described.getParameterType(parameters.size() + 1) == Types.BINARY));
    }
  }

  void bind(PreparedStatement statement, SinkMessage message) throws SQLException {
    JsonNode json = null;
    int index = 0;
    for (Parameter parameter : parameters) {
      byte[] bytes;
      if (parameter.field() != null) {
        json = json == null ? parse(message) : json;
        bytes = text(json.at(parameter.field()));
      } else {
        bytes = recordAttribute(parameter.name(), message);
      }
      if (parameter.bytea()) {
        statement.setBytes(++index, bytes);
      } else {
        statement.setObject(++index, bytes == null ? null : decode(bytes, parameter), Types.OTHER);
      }
    }
  }

  private byte @Nullable [] recordAttribute(String name, SinkMessage message) {
    SinkRows rows = message.rows();
    return switch (name) {
      case "key" -> rows.key(message.row());
      case "value" -> message.value();
      case "topic" -> text(topics.get(rows.topicIndex()));
      case "partition" -> text(rows.partition());
      case "offset" -> text(message.offset());
      default -> text(Instant.ofEpochMilli(rows.dueMillis(message.row())));
    };
  }

  private static byte[] text(Object value) {
    return value.toString().getBytes(UTF_8);
  }

  private static byte @Nullable [] text(JsonNode field) {
    if (field.isMissingNode() || field.isNull()) {
      return null;
    }
    return text(field.isContainerNode() ? field.toString() : field.asText());
  }

  private static String decode(byte[] bytes, Parameter parameter) throws SQLException {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new SQLException(
          ":" + parameter.name() + " is not UTF-8 text", INVALID_TEXT_REPRESENTATION);
    }
  }

  private static JsonNode parse(SinkMessage message) throws SQLException {
    try {
      return JSON.readTree(message.value());
    } catch (IOException e) {
      throw new SQLException("the value is not JSON", INVALID_TEXT_REPRESENTATION);
    }
  }
}
