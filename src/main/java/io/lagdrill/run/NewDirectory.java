package io.lagdrill.run;

import io.lagdrill.error.Refusal;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A directory that held nothing when a run took it.
 *
 * @param made whether it had to be created
 */
public record NewDirectory(Path path, boolean made) {

  /** A directory with anything in it is refused, since a run is never overwritten. */
  public static NewDirectory create(Path path) {
    try {
      boolean made = !Files.exists(path);
      if (!made && !Files.isDirectory(path)) {
        throw new Refusal(path + " is a file; --out takes a new directory");
      }
      Files.createDirectories(path);
      try (Stream<Path> entries = Files.list(path)) {
        if (entries.findAny().isPresent()) {
          throw new Refusal(
              path + " is not empty, and a run is never overwritten; give --out a new directory");
        }
      }
      return new NewDirectory(path, made);
    } catch (IOException e) {
      throw new Refusal(
          "cannot create " + path + ": " + e.getClass().getSimpleName() + ", " + e.getMessage(), e);
    }
  }

  /** Leaves things as they were, for a run that never began. */
  public void discard() {
    Sandbox.delete(new RunDirectory(path).sandbox());
    for (String name :
        List.of("drill.yaml", "journal.jsonl", "ledger.json", "clients.log", ".lock")) {
      path.resolve(name).toFile().delete();
    }
    if (made) {
      path.toFile().delete();
    }
  }
}
