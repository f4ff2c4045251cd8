package io.lagdrill.drill.schema;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.Value;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Decodes one Protobuf message. Fields that the schema does not know are dropped, and so is the
 * content of an {@code Any}, because neither could be masked.
 */
final class ProtobufDecoder {
  private ProtobufDecoder() {}

  static Value decode(byte[] bytes, Descriptor type) {
    try {
      return message(DynamicMessage.parseFrom(type, bytes));
    } catch (InvalidProtocolBufferException | DateTimeException | ArithmeticException e) {
      throw new FormatException("the value is not Protobuf of the type " + type.getFullName());
    }
  }

  private static Value message(Message message) {
    Descriptor type = message.getDescriptorForType();
    List<FieldDescriptor> fields = type.getFields();
    return switch (WellKnownType.of(type)) {
      case TIMESTAMP ->
          new Value.Text(
              Instant.ofEpochSecond(
                      (Long) message.getField(fields.getFirst()),
                      (Integer) message.getField(fields.getLast()))
                  .toString());
      case DURATION ->
          new Value.Numeric(
              BigDecimal.valueOf((Integer) message.getField(fields.getLast()), 9)
                  .add(BigDecimal.valueOf((Long) message.getField(fields.getFirst())))
                  .stripTrailingZeros()
                  .toPlainString());
      case WRAPPER -> field(message, fields.getFirst());
      case JSON_VALUE -> {
        FieldDescriptor kind = message.getOneofFieldDescriptor(type.getOneofs().getFirst());
        yield kind == null || kind.getType() == FieldDescriptor.Type.ENUM
            ? Value.Word.NULL
            : field(message, kind);
      }
      case ANY ->
          new Value.Members(
              List.of(
                  new Value.Member(
                      fields.getFirst().getName(), new Value.Symbol(typeUrl(message)))),
              true);
      case NONE -> {
        List<Value.Member> members = new ArrayList<>(fields.size());
        for (FieldDescriptor field : fields) {
          if (!field.hasPresence() || message.hasField(field)) {
            members.add(new Value.Member(field.getName(), field(message, field)));
          }
        }
        yield new Value.Members(members, true);
      }
    };
  }

  /** A symbol is never masked, so only the type's name is taken from the URL. */
  private static String typeUrl(Message any) {
    String url = (String) any.getField(any.getDescriptorForType().getFields().getFirst());
    String name = url.substring(url.lastIndexOf('/') + 1);
    return url.contains("/") && name.matches("[A-Za-z_][\\w.]*")
        ? "type.googleapis.com/" + name
        : "";
  }

  private static Value field(Message message, FieldDescriptor field) {
    Object value = message.getField(field);
    if (field.isMapField()) {
      FieldDescriptor key = field.getMessageType().getFields().getFirst();
      FieldDescriptor element = field.getMessageType().getFields().getLast();
      return new Value.Members(
          ((List<?>) value)
              .stream()
                  .map(Message.class::cast)
                  .map(entry ->
                      new Value.Member(
                          String.valueOf(field(entry, key).asText()), field(entry, element)))
                  .toList(),
          key.getType() == FieldDescriptor.Type.BOOL);
    }
    return value instanceof List<?> items
        ? new Value.Items(items.stream().map(item -> element(item, field)).toList())
        : element(value, field);
  }

  private static Value element(Object value, FieldDescriptor field) {
    boolean unsigned =
        switch (field.getType()) {
          case UINT32, UINT64, FIXED32, FIXED64 -> true;
          default -> false;
        };
    return switch (value) {
      case Boolean flag -> Value.of(flag);
      case Integer number ->
          Value.Numeric.of(unsigned ? Integer.toUnsignedLong(number) : number.longValue());
      case Long number ->
          new Value.Numeric(unsigned ? Long.toUnsignedString(number) : number.toString());
      case Float _, Double _ -> Value.ofFloatingPoint(value.toString());
      case String text -> new Value.Text(text);
      case ByteString bytes -> new Value.Binary(bytes.toByteArray());
      case EnumValueDescriptor constant ->
          new Value.Symbol(
              constant.getIndex() < 0
                  ? Integer.toString(constant.getNumber())
                  : constant.getName());
      default -> message((Message) value);
    };
  }
}
