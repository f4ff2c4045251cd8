package io.lagdrill.drill.schema;

import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.MessageState;
import io.lagdrill.drill.value.Scalars;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a value to a writer of Avro's binary encoding, and checks on the way that it fits the
 * schema.
 */
final class AvroEncoder {
  private AvroEncoder() {}

  static ValueWriter compile(Value value, Schema schema) {
    if (value instanceof Value.GeneratedChoice choice) {
      return ValueWriter.choosing(choice, option -> compile(option, schema));
    }
    if (value instanceof Value.Branch branch && !schema.isUnion()) {
      return compile(branch.value(), schema);
    }
    return switch (AvroMeaning.of(schema)) {
      case AvroMeaning.Decimal decimal ->
          ValueWriter.ofLeaf(value, decimal(value, decimal, schema));
      case AvroMeaning.Timestamp time -> number(value, Scalars.time(value, time.unit()));
      case AvroMeaning.TimeOfDay time -> timeOfDay(value, time.unit(), schema);
      case AvroMeaning.Other.UUID -> uuid(value, schema);
      case AvroMeaning.Other.PLAIN -> plain(value, schema);
    };
  }

  private static ValueWriter plain(Value value, Schema schema) {
    return switch (schema.getType()) {
      case NULL -> {
        if (value != Value.Word.NULL) {
          throw FormatException.misfit("null", value);
        }
        yield ValueWriter.NOTHING;
      }
      case BOOLEAN -> new ValueWriter.Constant(new byte[] {(byte) (Scalars.flag(value) ? 1 : 0)});
      case INT -> number(value, Scalars.integer(value, Integer.SIZE, true));
      case LONG -> number(value, Scalars.integer(value, Long.SIZE, true));
      case FLOAT -> Scalars.ieee754(value, Float.BYTES);
      case DOUBLE -> Scalars.ieee754(value, Double.BYTES);
      case STRING -> ValueWriter.withLength(Scalars.text(value), true);
      case BYTES -> ValueWriter.withLength(Scalars.bytes(value), true);
      case FIXED -> {
        if (!(Scalars.bytes(value) instanceof ValueWriter.Constant constant)
            || constant.bytes().length != schema.getFixedSize()) {
          throw FormatException.misfit(
              "exactly " + schema.getFixedSize() + " bytes in Base64", value);
        }
        yield constant;
      }
      case ENUM -> count(Scalars.symbol(value, schema.getEnumSymbols()));
      case ARRAY ->
          block(
              Containers.items(value).stream()
                  .map(item -> compile(item, schema.getElementType()))
                  .toList());
      case MAP ->
          block(
              Containers.members(value).stream()
                  .map(member ->
                      ValueWriter.join(
                          ValueWriter.withLength(ValueWriter.utf8(member.name()), true),
                          FormatException.inField(
                              member.name(), () -> compile(member.value(), schema.getValueType()))))
                  .toList());
      case UNION -> union(value, schema.getTypes());
      case RECORD -> record(value, schema);
    };
  }

  private static ValueWriter number(Value leaf, ToLongFunction<MessageState> number) {
    return ValueWriter.ofLeaf(leaf, message -> message.out.zigzag(number.applyAsLong(message)));
  }

  private static ValueWriter count(int count) {
    return ValueWriter.folded(message -> message.out.zigzag(count));
  }

  private static ValueWriter block(List<ValueWriter> elements) {
    return elements.isEmpty()
        ? count(0)
        : ValueWriter.join(count(elements.size()), ValueWriter.join(elements), count(0));
  }

  private static ValueWriter decimal(Value value, AvroMeaning.Decimal type, Schema schema) {
    Function<MessageState, BigInteger> units =
        Scalars.decimal(value, type.precision(), type.scale());
    int fixedSize = schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : -1;
    return message -> {
      byte[] bytes = units.apply(message).toByteArray();
      if (fixedSize < 0) {
        message.out.zigzag(bytes.length);
      }
      for (int i = bytes.length; i < fixedSize; i++) {
        message.out.put(bytes[0] >> 7);
      }
      message.out.put(bytes);
    };
  }

  private static ValueWriter timeOfDay(Value value, ChronoUnit unit, Schema schema) {
    if (value instanceof Value.GeneratedTime) {
      ToLongFunction<MessageState> sinceEpoch = Scalars.time(value, unit);
      long day = Duration.ofDays(1).dividedBy(unit.getDuration());
      return number(value, message -> Math.floorMod(sinceEpoch.applyAsLong(message), day));
    }
    try {
      return plain(
          value instanceof Value.Text(String text)
              ? Value.Numeric.of(unit.between(LocalTime.MIDNIGHT, LocalTime.parse(text)))
              : value,
          schema);
    } catch (DateTimeException e) {
      throw FormatException.misfit("a time of day such as 22:00:00", value);
    }
  }

  private static ValueWriter uuid(Value value, Schema schema) {
    boolean fits =
        value instanceof Value.GeneratedText generated
            ? generated.uuid()
            : value instanceof Value.Text(String text) && Scalars.isUuid(text);
    if (!fits) {
      throw FormatException.misfit("a UUID", value);
    }
    if (schema.getType() == Schema.Type.STRING) {
      return plain(value, schema);
    }
    ValueWriter text = Scalars.text(value);
    return ValueWriter.ofLeaf(
        value,
        message ->
            message.out.put(
                HexFormat.of()
                    .parseHex(
                        new String(message.bytesOf(text), StandardCharsets.UTF_8)
                            .replace("-", ""))));
  }

  /** The value names its type, as Avro's own JSON does, or it takes the first type that it fits. */
  private static ValueWriter union(Value value, List<Schema> types) {
    Value.Member named =
        switch (value) {
          case Value.Branch(String type, Value inner) -> new Value.Member(type, inner);
          case Value.Members object when object.members().size() == 1 ->
              object.members().getFirst();
          default -> null;
        };
    List<FormatException> misfits = new ArrayList<>();
    List<Map.Entry<Schema, Value>> attempts = new ArrayList<>();
    types.stream()
        .filter(type ->
            named != null
                && (named.name().equals(type.getFullName()) || named.name().equals(type.getName())))
        .forEach(type -> attempts.add(Map.entry(type, Objects.requireNonNull(named).value())));
    // A text that holds only digits also fits a number, and a generated number also fits a string.
    boolean text = value instanceof Value.Text || value instanceof Value.GeneratedText;
    types.stream()
        .filter(type -> (type.getType() == Schema.Type.NULL) == (value == Value.Word.NULL))
        .sorted(Comparator.comparing(type -> text == isNumber(type)))
        .forEach(type -> attempts.add(Map.entry(type, value)));
    for (Map.Entry<Schema, Value> attempt : attempts) {
      try {
        return ValueWriter.join(
            count(types.indexOf(attempt.getKey())), compile(attempt.getValue(), attempt.getKey()));
      } catch (FormatException misfit) {
        misfits.add(misfit);
      }
    }
    throw misfits.stream()
        .filter(misfit -> misfit.isInField() || misfits.size() == 1)
        .findFirst()
        .orElseGet(() ->
            FormatException.misfit(
                types.stream().map(Schema::getName).collect(Collectors.joining(" or ")), value));
  }

  private static boolean isNumber(Schema type) {
    return switch (type.getType()) {
      case INT, LONG, FLOAT, DOUBLE -> !(AvroMeaning.of(type) instanceof AvroMeaning.Timestamp);
      default -> false;
    };
  }

  /**
   * A value that another version of the schema decoded may have fields that this one lacks. They
   * are left out.
   */
  private static ValueWriter record(Value value, Schema schema) {
    Map<String, Value> given = new HashMap<>();
    for (Value.Member member : Containers.members(value)) {
      if (schema.getField(member.name()) == null) {
        Containers.refuseUnlessDecoded(
            value, member, schema.getFields().stream().map(Schema.Field::name).toList());
      }
      given.put(member.name(), member.value());
    }
    return ValueWriter.join(
        schema.getFields().stream()
            .map(field ->
                FormatException.inField(field.name(), () -> field(given.get(field.name()), field)))
            .toList());
  }

  private static ValueWriter field(@Nullable Value value, Schema.Field field) {
    if (value != null) {
      return compile(value, field.schema());
    }
    if (field.hasDefaultValue()) {
      return defaultOf(field);
    }
    if (field.schema().isNullable()) {
      return compile(Value.Word.NULL, field.schema());
    }
    throw new FormatException("it is missing, and the schema gives it no default");
  }

  private static ValueWriter defaultOf(Schema.Field field) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      new GenericDatumWriter<>(field.schema())
          .write(
              GenericData.get().getDefaultValue(field),
              EncoderFactory.get().directBinaryEncoder(bytes, null));
    } catch (IOException | AvroRuntimeException e) {
      throw new FormatException("it is missing, and its default does not fit its type");
    }
    return new ValueWriter.Constant(bytes.toByteArray());
  }
}
