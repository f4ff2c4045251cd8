package io.lagdrill.drill.schema;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.drill.value.ByteSink;
import io.lagdrill.drill.value.FieldType;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Protobuf's encoding of one message type. */
final class ProtobufFormat implements SchemaFormat {
  private final SchemaSource source;
  private final Descriptor message;

  private ProtobufFormat(SchemaSource source, Descriptor message) {
    this.source = source;
    this.message = message;
  }

  /**
   * Without a name, the type is the file's only message that no other one contains. An empty name
   * is the first.
   */
  static ProtobufFormat of(SchemaSource source, @Nullable String name) {
    FileDescriptor file = ProtoCompiler.compile(source);
    List<Descriptor> all = withNested(file.getMessageTypes());
    if (all.isEmpty()) {
      throw new FormatException("it defines no message");
    }
    List<Descriptor> found =
        name == null
            ? file.getMessageTypes().stream().filter(type -> !isContained(type, all)).toList()
            : all.stream()
                .filter(type ->
                    name.isEmpty()
                        || ("." + type.getFullName())
                            .endsWith(name.startsWith(".") ? name : "." + name))
                .sorted(Comparator.comparing(type -> type.getContainingType() != null))
                .limit(1)
                .toList();
    if (found.size() != 1) {
      throw new FormatException(
          name == null
              ? "it has several messages; choose one, as in `message: "
                  + (found.isEmpty() ? all : found).getFirst().getFullName()
                  + "`"
              : SpellingSuggester.unknown(
                  "message", name, all.stream().map(Descriptor::getFullName).toList()));
    }
    return new ProtobufFormat(source, found.getFirst());
  }

  private static List<Descriptor> withNested(List<Descriptor> types) {
    return types.stream()
        .filter(type -> !type.getOptions().getMapEntry())
        .flatMap(type -> Stream.concat(Stream.of(type), withNested(type.getNestedTypes()).stream()))
        .toList();
  }

  private static boolean isContained(Descriptor type, List<Descriptor> all) {
    return all.stream()
        .filter(other -> !other.equals(type))
        .flatMap(other -> other.getFields().stream())
        .map(field -> field.isMapField() ? field.getMessageType().findFieldByNumber(2) : field)
        .anyMatch(field ->
            field.getType() == FieldDescriptor.Type.MESSAGE && field.getMessageType().equals(type));
  }

  @Override
  public SchemaSource source() {
    return source;
  }

  @Override
  public String typeName() {
    return message.getFullName();
  }

  /**
   * The index is a count and then the message's position at each level of nesting. The first
   * message is a single 0.
   */
  @Override
  public byte[] wireIndex() {
    List<Integer> positions = new ArrayList<>();
    for (Descriptor type = message; type != null; type = type.getContainingType()) {
      positions.addFirst(type.getIndex());
    }
    ByteSink index = new ByteSink();
    if (!positions.equals(List.of(0))) {
      index.zigzag(positions.size());
    }
    positions.forEach(index::zigzag);
    return index.takeFrom(0);
  }

  @Override
  public SchemaFormat readWireIndex(ByteBuffer bytes) {
    CodedInputStream in = CodedInputStream.newInstance(bytes);
    try {
      int levels = in.readSInt32();
      Descriptor type = message.getFile().getMessageTypes().get(levels == 0 ? 0 : in.readSInt32());
      for (int level = 1; level < levels; level++) {
        type = type.getNestedTypes().get(in.readSInt32());
      }
      bytes.position(bytes.position() + in.getTotalBytesRead());
      return type.equals(message) ? this : new ProtobufFormat(source, type);
    } catch (IOException | IndexOutOfBoundsException e) {
      throw new FormatException("the value names a message that its schema does not have");
    }
  }

  @Override
  public ValueWriter compile(Value value) {
    return ProtobufEncoder.message(value, message);
  }

  @Override
  public Value decode(byte[] bytes) {
    return ProtobufDecoder.decode(bytes, message);
  }

  @Override
  public FieldType type() {
    return typeOf(message);
  }

  private static FieldType typeOf(Descriptor type) {
    return switch (WellKnownType.of(type)) {
      case TIMESTAMP -> FieldType.Simple.TIME;
      case DURATION -> FieldType.Simple.REAL;
      case WRAPPER -> typeOf(type.getFields().getFirst());
      case JSON_VALUE -> new FieldType.Untyped();
      case ANY -> new FieldType.Constants(List.of(new Value.Members(List.of(), true)));
      case NONE ->
          new FieldType.Struct(
              type.getFullName(),
              () -> {
                Map<String, FieldType> fields = new LinkedHashMap<>();
                type.getFields().forEach(field -> fields.put(field.getName(), typeOf(field)));
                return fields;
              },
              type.getFields().stream()
                  .filter(field -> !field.isRequired())
                  .map(FieldDescriptor::getName)
                  .collect(Collectors.toSet()),
              type.getRealOneofs().stream()
                  .map(oneOf -> oneOf.getFields().stream().map(FieldDescriptor::getName).toList())
                  .toList());
    };
  }

  private static FieldType typeOf(FieldDescriptor field) {
    if (field.isMapField()) {
      List<FieldDescriptor> entry = field.getMessageType().getFields();
      return new FieldType.MapOf(typeOf(entry.getFirst()), typeOf(entry.getLast()));
    }
    FieldType one =
        switch (field.getJavaType()) {
          case BOOLEAN -> FieldType.Simple.FLAG;
          case INT, LONG -> FieldType.Simple.INTEGER;
          case FLOAT, DOUBLE -> FieldType.Simple.REAL;
          case STRING -> FieldType.Simple.TEXT;
          case BYTE_STRING -> new FieldType.ByteString(-1);
          case ENUM -> {
            // By convention the first constant, such as STATUS_UNSPECIFIED, means that none is set.
            List<Value> symbols =
                field.getEnumType().getValues().stream()
                    .<Value>map(constant -> new Value.Symbol(constant.getName()))
                    .toList();
            boolean firstIsUnset =
                symbols.size() > 1
                    && field
                        .getEnumType()
                        .getValues()
                        .getFirst()
                        .getName()
                        .matches(".*(UNSPECIFIED|UNKNOWN)");
            yield new FieldType.Constants(symbols.subList(firstIsUnset ? 1 : 0, symbols.size()));
          }
          case MESSAGE -> typeOf(field.getMessageType());
        };
    return field.isRepeated() ? new FieldType.ListOf(one) : one;
  }
}
