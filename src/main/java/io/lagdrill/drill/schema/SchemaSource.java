package io.lagdrill.drill.schema;

import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * The text of a schema, and of all that it refers to.
 *
 * @param imports the other texts by the names under which they are imported. Each comes after those
 *     that it needs.
 */
public record SchemaSource(Language language, String text, SequencedMap<String, String> imports) {
  /** The names are those of a schema registry's {@code schemaType}. */
  public enum Language {
    AVRO(".avsc", "Avro"),
    PROTOBUF(".proto", "Protobuf");

    public final String extension;
    public final String label;

    Language(String extension, String label) {
      this.extension = extension;
      this.label = label;
    }
  }

  /**
   * Parses the schema.
   *
   * @param message the name of the values' type, which may be left out if there is only one
   * @throws FormatException if the schema is broken
   */
  public SchemaFormat parse(@Nullable String message) {
    return switch (language) {
      case AVRO -> AvroFormat.of(this, message);
      case PROTOBUF -> ProtobufFormat.of(this, message);
    };
  }

  /** Returns the names of the imports that a text of this schema names itself. */
  public List<String> importsOf(String oneText) {
    return language == Language.AVRO
        ? List.of()
        : ProtoCompiler.importsOf("the schema", oneText).stream()
            .filter(imports::containsKey)
            .toList();
  }
}
