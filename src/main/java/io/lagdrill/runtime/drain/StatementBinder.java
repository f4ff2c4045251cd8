package io.lagdrill.runtime.drain;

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
 * Binds a message to the team's statement. Values go as untyped text, so that Postgres reads each
 * as its column's type; the key and the value go as bytes where a bytea is wanted.
 */
final class StatementBinder {
  private static final String BAD_TEXT = "22P02";
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

  private final List<Parameter> parameters = new ArrayList<>();
  private final List<String> topics;

  /** {@code field} is null for one that is of the record. */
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

  void bind(PreparedStatement statement, Delivery message) throws SQLException {
    JsonNode json = null;
    int index = 0;
    for (Parameter parameter : parameters) {
      byte[] bytes;
      if (parameter.field() != null) {
        json = json == null ? parse(message) : json;
        bytes = text(json.at(parameter.field()));
      } else {
        bytes = ofTheRecord(parameter.name(), message);
      }
      if (parameter.bytea()) {
        statement.setBytes(++index, bytes);
      } else {
        statement.setObject(++index, bytes == null ? null : decode(bytes, parameter), Types.OTHER);
      }
    }
  }

  private byte @Nullable [] ofTheRecord(String name, Delivery message) {
    RecordChunk chunk = message.chunk();
    return switch (name) {
      case "key" -> chunk.key(message.row());
      case "value" -> message.value();
      case "topic" -> text(topics.get(chunk.lease.topic));
      case "partition" -> text(chunk.lease.partition.partition());
      case "offset" -> text(message.offset());
      default -> text(Instant.ofEpochMilli(chunk.dueMillis(message.row())));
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
      throw new SQLException(":" + parameter.name() + " is not UTF-8 text", BAD_TEXT);
    }
  }

  private static JsonNode parse(Delivery message) throws SQLException {
    try {
      return JSON.readTree(message.value());
    } catch (IOException e) {
      throw new SQLException("the value is not JSON", BAD_TEXT);
    }
  }
}
