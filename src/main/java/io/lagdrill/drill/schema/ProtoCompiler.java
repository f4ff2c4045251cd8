package io.lagdrill.drill.schema;

import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Field;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import com.squareup.wire.schema.internal.parser.TypeElement;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.value.FormatException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns {@code .proto} texts into protobuf-java's descriptors, without {@code protoc}. Wire parses
 * the text, and protobuf-java resolves and checks the types. Services, extensions and custom
 * options are left out, since they do not change a message's bytes.
 */
final class ProtoCompiler {
  /** Every registry has the files of this folder, so none is registered. */
  static final String WELL_KNOWN_FOLDER = "google/protobuf/";

  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]++=*+\\s*+");
  private static final Pattern MAP = Pattern.compile("map<\\s*(\\w+)\\s*,\\s*([\\w.]+)\\s*>");
  private static final Pattern SCALAR =
      Pattern.compile("double|float|[us]?int(32|64)|s?fixed(32|64)|bool|string|bytes");

  private final Map<String, String> texts;
  private final Map<String, FileDescriptor> compiled = new HashMap<>();
  private final Set<String> started = new HashSet<>();
  private final Set<String> missing = new TreeSet<>();

  private ProtoCompiler(Map<String, String> texts) {
    this.texts = texts;
    // This one is needed only by custom options, and it uses syntax that no other file does.
    compiled.put(DescriptorProtos.getDescriptor().getName(), DescriptorProtos.getDescriptor());
  }

  static FileDescriptor compile(SchemaSource source) {
    return new ProtoCompiler(source.imports()).compile("", source.text());
  }

  static List<String> importsOf(String name, String text) {
    return describe(name, text).getDependencyList();
  }

  private static List<String> importsOf(ProtoFileElement file) {
    return Stream.of(file.getPublicImports(), file.getImports(), file.getWeakImports())
        .flatMap(List::stream)
        .distinct()
        .toList();
  }

  private static ProtoFileElement parse(String name, String text) {
    try {
      return ProtoParser.Companion.parse(Location.get(name), text);
    } catch (IllegalStateException | IllegalArgumentException e) {
      throw new FormatException(
          DrillException.rootCause(e).replace("Syntax error in", "a syntax error in"));
    }
  }

  /**
   * Confluent's Python and Go clients register a descriptor in Base64, and some registries hand
   * that back as it is.
   */
  private static FileDescriptorProto describe(String name, String text) {
    if (BASE64.matcher(text).matches()) {
      try {
        return FileDescriptorProto.parseFrom(Base64.getDecoder().decode(text.strip())).toBuilder()
            .setName(name)
            .clearService()
            .clearExtension()
            .build();
      } catch (IOException | IllegalArgumentException e) {
        throw new FormatException(
            "it is neither the text of a .proto file nor a descriptor in Base64");
      }
    }
    ProtoFileElement parsed = parse(name, text);
    boolean proto3 = parsed.getSyntax() == Syntax.PROTO_3;
    FileDescriptorProto.Builder file =
        FileDescriptorProto.newBuilder()
            .setName(name)
            .setPackage(Objects.requireNonNullElse(parsed.getPackageName(), ""))
            .setSyntax(proto3 ? "proto3" : "proto2")
            .addAllDependency(importsOf(parsed));
    parsed
        .getPublicImports()
        .forEach(imported -> file.addPublicDependency(file.getDependencyList().indexOf(imported)));
    addTypes(parsed.getTypes(), proto3, file::addMessageType, file::addEnumType);
    return file.build();
  }

  private FileDescriptor compile(String name, String text) {
    FileDescriptorProto file = describe(name, text);
    List<FileDescriptor> dependencies =
        file.getDependencyList().stream().map(this::dependency).toList();
    try {
      return FileDescriptor.buildFrom(file, dependencies.toArray(FileDescriptor[]::new));
    } catch (DescriptorValidationException e) {
      throw new FormatException(
          "it is not a valid Protobuf schema: "
              + e.getMessage()
              + (missing.isEmpty()
                  ? ""
                  : " The import " + String.join(" and ", missing) + " was not found."));
    }
  }

  /** A missing import counts as empty, so it is an error only if a type is needed from it. */
  private FileDescriptor dependency(String name) {
    FileDescriptor file = compiled.get(name);
    if (file == null) {
      if (!started.add(name)) {
        throw new FormatException(name + " imports itself");
      }
      String text = texts.containsKey(name) ? texts.get(name) : bundled(name);
      if (text == null) {
        missing.add(name);
      }
      file = compile(name, Objects.requireNonNullElse(text, ""));
      compiled.put(name, file);
    }
    return file;
  }

  /** Google's libraries carry their own {@code .proto} files. */
  private static @Nullable String bundled(String name) {
    try (InputStream in =
        name.matches("google(/\\w+)+\\.proto")
            ? ProtoCompiler.class.getResourceAsStream("/" + name)
            : null) {
      return in == null ? null : new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void addTypes(
      List<TypeElement> types,
      boolean proto3,
      Consumer<DescriptorProto> messages,
      Consumer<EnumDescriptorProto> enums) {
    for (TypeElement type : types) {
      if (type instanceof MessageElement message) {
        messages.accept(message(message, proto3));
      } else if (type instanceof EnumElement element) {
        EnumDescriptorProto.Builder constants =
            EnumDescriptorProto.newBuilder().setName(element.getName());
        element
            .getConstants()
            .forEach(constant ->
                constants
                    .addValueBuilder()
                    .setName(constant.getName())
                    .setNumber(constant.getTag()));
        enums.accept(constants.build());
      }
    }
  }

  private static DescriptorProto message(MessageElement element, boolean proto3) {
    if (!element.getGroups().isEmpty()) {
      throw new FormatException(
          element.getName()
              + " has a group, which lagdrill cannot encode; make it a nested message");
    }
    DescriptorProto.Builder message = DescriptorProto.newBuilder().setName(element.getName());
    addTypes(element.getNestedTypes(), proto3, message::addNestedType, message::addEnumType);
    List<FieldDescriptorProto.Builder> fields = new ArrayList<>();
    for (OneOfElement oneOf : element.getOneOfs()) {
      oneOf
          .getFields()
          .forEach(member ->
              fields.add(field(member, message).setOneofIndex(message.getOneofDeclCount())));
      message.addOneofDeclBuilder().setName(oneOf.getName());
    }
    for (FieldElement member : element.getFields()) {
      FieldDescriptorProto.Builder field = field(member, message);
      if (proto3 && member.getLabel() == Field.Label.OPTIONAL) {
        // A descriptor has an optional field of proto3 as a oneof with that field alone.
        field.setProto3Optional(true).setOneofIndex(message.getOneofDeclCount());
        message.addOneofDeclBuilder().setName("__" + member.getName());
      }
      fields.add(field);
    }
    fields.stream()
        .sorted(Comparator.comparingInt(FieldDescriptorProto.Builder::getNumber))
        .forEach(message::addField);
    return message.build();
  }

  /** A map is a repeated field of a nested type, which this adds to the message. */
  private static FieldDescriptorProto.Builder field(
      FieldElement element, DescriptorProto.Builder message) {
    Matcher map = MAP.matcher(element.getType());
    if (map.matches()) {
      String entry = element.getName() + "__Entry";
      message
          .addNestedTypeBuilder()
          .setName(entry)
          .addField(field("key", 1, map.group(1)))
          .addField(field("value", 2, map.group(2)))
          .getOptionsBuilder()
          .setMapEntry(true);
      return field(element.getName(), element.getTag(), entry)
          .setLabel(FieldDescriptorProto.Label.LABEL_REPEATED);
    }
    FieldDescriptorProto.Builder field =
        field(element.getName(), element.getTag(), element.getType());
    if (element.getLabel() == Field.Label.REPEATED || element.getLabel() == Field.Label.REQUIRED) {
      field.setLabel(FieldDescriptorProto.Label.valueOf("LABEL_" + element.getLabel().name()));
    }
    if (element.getJsonName() != null) {
      field.setJsonName(element.getJsonName());
    }
    element.getOptions().stream()
        .filter(option -> option.getName().equals("packed"))
        .forEach(option -> field.getOptionsBuilder().setPacked(option.getValue().equals("true")));
    return field;
  }

  private static FieldDescriptorProto.Builder field(String name, int number, String type) {
    FieldDescriptorProto.Builder field =
        FieldDescriptorProto.newBuilder()
            .setName(name)
            .setNumber(number)
            .setLabel(FieldDescriptorProto.Label.LABEL_OPTIONAL);
    return SCALAR.matcher(type).matches()
        ? field.setType(FieldDescriptorProto.Type.valueOf("TYPE_" + type.toUpperCase(Locale.ROOT)))
        : field.setTypeName(type);
  }
}
