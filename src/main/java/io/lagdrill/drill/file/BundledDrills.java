package io.lagdrill.drill.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Lists and reads the drills that ship inside the jar. */
public final class BundledDrills {
  private static final String SUFFIX = ".yaml";

  private BundledDrills() {}

  public static List<String> names() {
    try {
      Path home =
          Path.of(BundledDrills.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      if (Files.isDirectory(home)) {
        return names(home);
      }
      try (FileSystem jar = FileSystems.newFileSystem(home)) {
        return names(jar.getPath("/"));
      }
    } catch (IOException | URISyntaxException e) {
      throw new DrillException("cannot list the bundled drills", e);
    }
  }

  private static List<String> names(Path root) throws IOException {
    try (Stream<Path> files = Files.list(root.resolve("drills"))) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.endsWith(SUFFIX))
          .map(name -> name.substring(0, name.length() - SUFFIX.length()))
          .sorted()
          .toList();
    }
  }

  public static String text(String name) {
    try (InputStream in =
        name.matches("[\\w-]+")
            ? BundledDrills.class.getResourceAsStream("/drills/" + name + SUFFIX)
            : null) {
      if (in == null) {
        throw new UsageException(SpellingSuggester.unknown("bundled drill", name, names()));
      }
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new DrillException("cannot read the bundled drill " + name, e);
    }
  }
}
