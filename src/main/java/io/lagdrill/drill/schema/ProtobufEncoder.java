package io.lagdrill.drill.schema;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.WireFormat;
import io.lagdrill.drill.value.ByteSink;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.MessageState;
import io.lagdrill.drill.value.Scalars;
import io.lagdrill.drill.value.TimeStyle;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueWriter;
import java.math.BigInteger;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a value to a writer of Protobuf's encoding, and checks on the way that it fits the
 * message type.
 */
final class ProtobufEncoder {
  private static final int MICROS_A_SECOND = 1_000_000;
  private static final int SECONDS_TAG = 1 << 3;
  private static final int NANOS_TAG = 2 << 3;

  private ProtobufEncoder() {}

  /** Compiles the fields of a message, without a length before them. */
  static ValueWriter message(Value value, Descriptor type) {
    return switch (WellKnownType.of(type)) {
      case TIMESTAMP -> {
        // A bare number is in milliseconds, as {{millis}} is.
        boolean number = value instanceof Value.Numeric || value instanceof Value.GeneratedNumber;
        ToLongFunction<MessageState> time =
            Scalars.time(value, number ? ChronoUnit.MILLIS : ChronoUnit.MICROS);
        yield ValueWriter.ofLeaf(
            value,
            message -> {
              long micros = time.applyAsLong(message) * (number ? 1000 : 1);
              secondsAndNanos(
                  message.out,
                  Math.floorDiv(micros, MICROS_A_SECOND),
                  Math.floorMod(micros, MICROS_A_SECOND) * 1000L);
            });
      }
      case DURATION -> {
        Value seconds =
            value instanceof Value.Text(String text)
                ? new Value.Text(text.replaceFirst("s$", ""))
                : value;
        Function<MessageState, BigInteger> nanos = Scalars.decimal(seconds, 20, 9);
        yield ValueWriter.ofLeaf(
            value,
            message -> {
              BigInteger[] parts =
                  nanos.apply(message).divideAndRemainder(BigInteger.valueOf(1_000_000_000));
              secondsAndNanos(message.out, parts[0].longValue(), parts[1].longValue());
            });
      }
      case WRAPPER ->
          field(
              type.getName().equals("FieldMask") && value instanceof Value.Text(String paths)
                  ? new Value.Items(
                      Stream.of(paths.split(",", -1)).<Value>map(Value.Text::new).toList())
                  : value,
              type.getFields().getFirst());
      case JSON_VALUE ->
          element(
              value == Value.Word.NULL ? Value.Numeric.of(0) : value,
              type.findFieldByName(jsonKind(value)));
      case ANY, NONE -> fields(value, type);
    };
  }

  private static void secondsAndNanos(ByteSink out, long seconds, long nanos) {
    if (seconds != 0) {
      out.put(SECONDS_TAG);
      out.varint(seconds);
    }
    if (nanos != 0) {
      out.put(NANOS_TAG);
      out.varint(nanos);
    }
  }

  private static String jsonKind(Value value) {
    return switch (value) {
      case Value.Word.NULL -> "null_value";
      case Value.Word _ -> "bool_value";
      case Value.Numeric _, Value.GeneratedNumber _ -> "number_value";
      case Value.GeneratedTime time when time.style() instanceof TimeStyle.Epoch -> "number_value";
      case Value.Members _ -> "struct_value";
      case Value.Items _ -> "list_value";
      default -> "string_value";
    };
  }

  /** A field is named as in the schema, or in the camel case of Protobuf's own JSON. */
  private static ValueWriter fields(Value value, Descriptor type) {
    Map<FieldDescriptor, Value> given = new HashMap<>();
    Map<OneofDescriptor, String> chosen = new HashMap<>();
    for (Value.Member member : Containers.members(value)) {
      FieldDescriptor field = fieldNamed(member.name(), type);
      if (field == null) {
        Containers.refuseUnlessDecoded(
            value, member, type.getFields().stream().map(FieldDescriptor::getName).toList());
        continue;
      }
      given.put(field, member.value());
      OneofDescriptor oneOf = field.getRealContainingOneof();
      String other =
          oneOf == null || member.value() == Value.Word.NULL
              ? null
              : chosen.put(oneOf, member.name());
      if (other != null) {
        throw new FormatException(
                "it is in one oneof with " + other + ", so only one of them may be given")
            .inField(member.name());
      }
    }
    return ValueWriter.join(
        type.getFields().stream()
            .map(field ->
                FormatException.inField(field.getName(), () -> field(given.get(field), field)))
            .toList());
  }

  private static @Nullable FieldDescriptor fieldNamed(String name, Descriptor type) {
    FieldDescriptor field = type.findFieldByName(name);
    return field != null
        ? field
        : type.getFields().stream()
            .filter(each -> each.getJsonName().equals(name))
            .findFirst()
            .orElse(null);
  }

  /** Compiles a field with its tag. Null leaves it out. */
  private static ValueWriter field(@Nullable Value value, FieldDescriptor field) {
    if (value instanceof Value.GeneratedChoice choice) {
      return ValueWriter.choosing(choice, option -> field(option, field));
    }
    if (value == null || (value == Value.Word.NULL && !takesNull(field))) {
      if (field.isRequired()) {
        throw new FormatException("it is missing, and the schema requires it");
      }
      return ValueWriter.NOTHING;
    }
    if (field.isMapField()) {
      return ValueWriter.join(
          Containers.members(value).stream()
              .map(member -> FormatException.inField(member.name(), () -> entry(member, field)))
              .toList());
    }
    if (field.isRepeated()) {
      List<Value> items = Containers.items(value);
      return field.isPacked() && !items.isEmpty()
          ? delimited(
              field, ValueWriter.join(items.stream().map(item -> content(item, field)).toList()))
          : ValueWriter.join(items.stream().map(item -> element(item, field)).toList());
    }
    ValueWriter content = content(value, field);
    return !field.hasPresence() && isDefault(content, field)
        ? ValueWriter.NOTHING
        : tagged(content, field);
  }

  private static boolean takesNull(FieldDescriptor field) {
    return !field.isRepeated()
        && field.getType() == FieldDescriptor.Type.MESSAGE
        && WellKnownType.of(field.getMessageType()) == WellKnownType.JSON_VALUE;
  }

  private static boolean isDelimited(FieldDescriptor field) {
    return field.getLiteType().getWireType() == WireFormat.WIRETYPE_LENGTH_DELIMITED;
  }

  /** Protobuf's own encoders leave out a zero and an empty text. */
  private static boolean isDefault(ValueWriter content, FieldDescriptor field) {
    return content instanceof ValueWriter.Constant(byte[] bytes)
        && (isDelimited(field) ? bytes.length == 0 : Arrays.equals(bytes, new byte[bytes.length]));
  }

  private static ValueWriter entry(Value.Member member, FieldDescriptor map) {
    List<FieldDescriptor> entry = map.getMessageType().getFields();
    boolean flag =
        entry.getFirst().getType() == FieldDescriptor.Type.BOOL
            && member.name().matches("true|false");
    Value key = flag ? Value.of(member.name().equals("true")) : new Value.Text(member.name());
    return delimited(
        map,
        ValueWriter.join(element(key, entry.getFirst()), element(member.value(), entry.getLast())));
  }

  private static ValueWriter element(Value value, FieldDescriptor field) {
    return tagged(content(value, field), field);
  }

  private static ValueWriter tagged(ValueWriter content, FieldDescriptor field) {
    return isDelimited(field)
        ? delimited(field, content)
        : ValueWriter.join(tag(field, field.getLiteType().getWireType()), content);
  }

  private static ValueWriter delimited(FieldDescriptor field, ValueWriter content) {
    return ValueWriter.join(
        tag(field, WireFormat.WIRETYPE_LENGTH_DELIMITED), ValueWriter.withLength(content, false));
  }

  private static ValueWriter tag(FieldDescriptor field, int wireType) {
    return ValueWriter.folded(
        message -> message.out.varint(((long) field.getNumber() << 3) | wireType));
  }

  /** Compiles one value of a field, without its tag and its length. */
  private static ValueWriter content(Value value, FieldDescriptor field) {
    if (value instanceof Value.GeneratedChoice choice) {
      return ValueWriter.choosing(choice, option -> content(option, field));
    }
    return switch (field.getType()) {
      case BOOL -> new ValueWriter.Constant(new byte[] {(byte) (Scalars.flag(value) ? 1 : 0)});
      case INT32 -> integer(value, Integer.SIZE, true, ByteSink::varint);
      case INT64 -> integer(value, Long.SIZE, true, ByteSink::varint);
      case UINT32 -> integer(value, Integer.SIZE, false, ByteSink::varint);
      case UINT64 -> integer(value, Long.SIZE, false, ByteSink::varint);
      case SINT32 -> integer(value, Integer.SIZE, true, ByteSink::zigzag);
      case SINT64 -> integer(value, Long.SIZE, true, ByteSink::zigzag);
      case FIXED32, SFIXED32 ->
          integer(
              value,
              Integer.SIZE,
              field.getType() == FieldDescriptor.Type.SFIXED32,
              (out, bits) -> out.littleEndian(bits, Integer.BYTES));
      case FIXED64, SFIXED64 ->
          integer(
              value,
              Long.SIZE,
              field.getType() == FieldDescriptor.Type.SFIXED64,
              (out, bits) -> out.littleEndian(bits, Long.BYTES));
      case FLOAT -> Scalars.ieee754(value, Float.BYTES);
      case DOUBLE -> Scalars.ieee754(value, Double.BYTES);
      case STRING -> Scalars.text(value);
      case BYTES -> Scalars.bytes(value);
      case ENUM -> integer(enumNumber(value, field), Integer.SIZE, true, ByteSink::varint);
      case MESSAGE, GROUP -> message(value, field.getMessageType());
    };
  }

  private static ValueWriter integer(
      Value value, int bits, boolean signed, ObjLongConsumer<ByteSink> encoding) {
    ToLongFunction<MessageState> number = Scalars.integer(value, bits, signed);
    return ValueWriter.ofLeaf(
        value, message -> encoding.accept(message.out, number.applyAsLong(message)));
  }

  /**
   * A constant is given by its name, or by its number as one that is newer than the schema has to
   * be.
   */
  private static Value enumNumber(Value value, FieldDescriptor field) {
    if (String.valueOf(value.asText()).matches("-?\\d+")) {
      return new Value.Numeric(String.valueOf(value.asText()));
    }
    List<EnumValueDescriptor> constants = field.getEnumType().getValues();
    return Value.Numeric.of(
        constants
            .get(
                Scalars.symbol(
                    value, constants.stream().map(EnumValueDescriptor::getName).toList()))
            .getNumber());
  }
}
