package io.lagdrill.drill.schema;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.value.FieldType;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueWriter;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaParser;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Avro's binary encoding of one schema. */
final class AvroFormat implements SchemaFormat {
  private final Schema schema;

  private AvroFormat(Schema schema) {
    this.schema = schema;
  }

  /** With {@code message}, the values have that type of a file that lists several. */
  static AvroFormat of(SchemaSource source, @Nullable String message) {
    try {
      SchemaParser parser = new SchemaParser();
      for (String imported : source.imports().values()) {
        parser.parse(imported);
      }
      Schema main = parser.parse(source.text()).mainSchema();
      if (message == null || message.equals(main.getFullName())) {
        return new AvroFormat(main);
      }
      List<Schema> named = parser.getParsedNamedSchemas();
      return new AvroFormat(
          named.stream()
              .filter(type -> message.equals(type.getFullName()) || message.equals(type.getName()))
              .findFirst()
              .orElseThrow(() ->
                  new FormatException(
                      SpellingSuggester.unknown(
                          "message", message, named.stream().map(Schema::getFullName).toList()))));
    } catch (AvroRuntimeException e) {
      throw new FormatException(
          "it is not a valid Avro schema: " + StringUtils.abbreviate(explain(e), 300));
    }
  }

  private static String explain(AvroRuntimeException error) {
    return error.getCause() instanceof JsonProcessingException json && json.getLocation() != null
        ? "line %d is not JSON (%s)"
            .formatted(
                json.getLocation().getLineNr(),
                json.getOriginalMessage().replaceAll("(?s)\\s*\\(.*|\\n.*", ""))
        : DrillException.rootCause(error)
            .replaceAll("org\\.apache\\.avro\\.compiler\\.UnresolvedSchema_\\d+", "a type");
  }

  /** The text defines every type that it uses, so a registry needs no references for it. */
  @Override
  public SchemaSource source() {
    return new SchemaSource(SchemaSource.Language.AVRO, schema.toString(), new LinkedHashMap<>());
  }

  @Override
  public String typeName() {
    return schema.getFullName();
  }

  @Override
  public byte[] wireIndex() {
    return new byte[0];
  }

  @Override
  public SchemaFormat readWireIndex(ByteBuffer bytes) {
    return this;
  }

  @Override
  public ValueWriter compile(Value value) {
    return AvroEncoder.compile(value, schema);
  }

  @Override
  public Value decode(byte[] bytes) {
    return AvroDecoder.decode(bytes, schema);
  }

  @Override
  public FieldType type() {
    return typeOf(schema);
  }

  private static FieldType typeOf(Schema type) {
    return switch (AvroMeaning.of(type)) {
      case AvroMeaning.Decimal(int precision, int scale) -> new FieldType.Decimal(precision, scale);
      case AvroMeaning.Timestamp _ -> FieldType.Simple.TIME;
      case AvroMeaning.TimeOfDay _ -> FieldType.Simple.INTEGER;
      case AvroMeaning.Other.UUID -> FieldType.Simple.UUID;
      case AvroMeaning.Other.PLAIN -> plainTypeOf(type);
    };
  }

  private static FieldType plainTypeOf(Schema type) {
    return switch (type.getType()) {
      case NULL -> FieldType.Simple.NULL;
      case BOOLEAN -> FieldType.Simple.FLAG;
      case INT, LONG -> FieldType.Simple.INTEGER;
      case FLOAT, DOUBLE -> FieldType.Simple.REAL;
      case STRING -> FieldType.Simple.TEXT;
      case BYTES -> new FieldType.ByteString(-1);
      case FIXED -> new FieldType.ByteString(type.getFixedSize());
      case ENUM ->
          new FieldType.Constants(
              type.getEnumSymbols().stream().<Value>map(Value.Symbol::new).toList());
      case ARRAY -> new FieldType.ListOf(typeOf(type.getElementType()));
      case MAP -> new FieldType.MapOf(FieldType.Simple.TEXT, typeOf(type.getValueType()));
      case UNION -> {
        Map<String, FieldType> branches = new LinkedHashMap<>();
        type.getTypes().forEach(branch -> branches.put(branch.getFullName(), typeOf(branch)));
        yield new FieldType.Union(branches);
      }
      case RECORD ->
          new FieldType.Struct(
              type.getFullName(),
              () -> {
                Map<String, FieldType> fields = new LinkedHashMap<>();
                type.getFields().forEach(field -> fields.put(field.name(), typeOf(field.schema())));
                return fields;
              },
              Set.of(),
              List.of());
    };
  }
}
