package io.lagdrill.drill.schema;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.value.FormatException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A schema's file, with the other files that it refers to. A {@code .proto} file names them in its
 * imports. An {@code .avsc} file names only types, which are looked for in the files around it.
 *
 * @param others the other files, by the names under which they are imported
 */
public record SchemaFiles(SchemaSource source, Map<String, Path> others) {
  private static final int MAX_BYTES = 4 * 1024 * 1024;
  private static final int AVRO_SEARCH_DEPTH = 4;

  /** Reads the files, or throws a {@link FormatException} that names the one at fault. */
  public static SchemaFiles read(Path file) {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    if (!name.matches(".*\\.(proto|avsc|json|avro)")) {
      throw new FormatException(file + " is neither an .avsc nor a .proto file");
    }
    SchemaSource.Language language =
        name.endsWith(".proto") ? SchemaSource.Language.PROTOBUF : SchemaSource.Language.AVRO;
    SchemaFiles files =
        new SchemaFiles(
            new SchemaSource(language, text(file), new LinkedHashMap<>()), new LinkedHashMap<>());
    if (language == SchemaSource.Language.PROTOBUF) {
      files.addImports(file, file, files.source.text());
    } else {
      files.addAvroTypes(files.source.text(), new AvroIndex(file));
    }
    return files;
  }

  /** Reads and parses a schema, or throws a {@link FormatException} that names its file. */
  public static SchemaFormat parse(Path file, @Nullable String message) {
    SchemaSource source = read(file).source;
    try {
      return source.parse(message);
    } catch (FormatException e) {
      throw new FormatException(file + ": " + e.getMessage());
    }
  }

  private static String text(Path file) {
    try (BOMInputStream in =
        BOMInputStream.builder()
            .setPath(file)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get()) {
      String charset = Objects.requireNonNullElse(in.getBOMCharsetName(), "UTF-8");
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new FormatException(file + " is over the limit of " + HumanFormat.bytes(MAX_BYTES));
      }
      return new String(bytes, Charset.forName(charset));
    } catch (IOException e) {
      throw new FormatException(
          file + (Files.exists(file) ? " cannot be read" : " does not exist"));
    }
  }

  /** An import that is not found is left to the compiler, which may have it or may not need it. */
  private void addImports(Path main, Path file, String text) {
    for (String name : ProtoCompiler.importsOf(file.toString(), text)) {
      Path found =
          name.startsWith(ProtoCompiler.WELL_KNOWN_FOLDER) || others.containsKey(name)
              ? null
              : findImport(main, name);
      if (found != null) {
        others.put(name, found);
        String imported = text(found);
        addImports(main, found, imported);
        source.imports().put(name, imported);
      }
    }
  }

  /**
   * Tries each folder from the schema's own upwards as the root of the imports, and then the file's
   * name alone.
   */
  private static @Nullable Path findImport(Path main, String name) {
    for (Path root = main.toAbsolutePath().getParent(); root != null; root = root.getParent()) {
      if (Files.isRegularFile(root.resolve(name))) {
        return root.resolve(name);
      }
    }
    Path beside = main.resolveSibling(name.substring(name.lastIndexOf('/') + 1));
    return Files.isRegularFile(beside) && !beside.equals(main) ? beside : null;
  }

  private void addAvroTypes(String text, AvroIndex index) {
    for (String type : AvroNames.of(text).undefined()) {
      Path found = index.fileOf(type);
      if (found != null && !others.containsValue(found)) {
        others.put(type, found);
        String imported = text(found);
        addAvroTypes(imported, index);
        source.imports().put(type, imported);
      }
    }
  }

  /** Finds the file that defines a type. It reads the folder only if a type is missing. */
  private static final class AvroIndex {
    private final Path main;
    private @Nullable Map<String, Path> files;

    AvroIndex(Path main) {
      this.main = main.toAbsolutePath();
    }

    @Nullable Path fileOf(String type) {
      if (files == null) {
        files = scan();
      }
      Path found = files.get(type);
      return main.equals(found) ? null : found;
    }

    /** The schema's own definitions win, and then a file that defines a type at its top. */
    private Map<String, Path> scan() {
      Map<String, Path> top = new HashMap<>();
      Map<String, Path> nested = new HashMap<>();
      try (Stream<Path> paths =
          Files.walk(Objects.requireNonNull(main.getParent()), AVRO_SEARCH_DEPTH)) {
        for (Path file :
            paths
                .filter(path -> path.toString().endsWith(".avsc") && Files.isRegularFile(path))
                .sorted()
                .toList()) {
          List<String> defined = AvroNames.of(text(file)).defined();
          defined.forEach(name -> nested.putIfAbsent(name, file));
          defined.stream().limit(1).forEach(name -> top.putIfAbsent(name, file));
        }
      } catch (IOException | UncheckedIOException e) {
        throw new FormatException(
            "the folder of " + main + " cannot be searched for the types that it refers to");
      }
      nested.putAll(top);
      AvroNames.of(text(main)).defined().forEach(name -> nested.put(name, main));
      return nested;
    }
  }
}
