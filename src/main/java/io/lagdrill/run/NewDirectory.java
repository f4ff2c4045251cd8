package io.lagdrill.run;

import io.lagdrill.error.Refusal;
import io.lagdrill.journal.Ownership;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * A directory that held nothing when a run took it.
 *
 * @param made whether it had to be created
 */
public record NewDirectory(Path path, boolean made) {

  /** What a run writes, apart from its lock, before its journal has a first line. */
  private static final List<String> EARLY_FILES =
      List.of(
          "drill.yaml",
          ".drill.yaml.new",
          "journal.jsonl",
          "ledger.json",
          ".ledger.json.new",
          "clients.log",
          "sandbox");

  /**
   * A directory with anything in it is refused, since a run is never overwritten. One whose run was
   * killed before it began holds nothing of value, and is emptied.
   */
  public static NewDirectory create(Path path) {
    try {
      boolean made = !Files.exists(path);
      if (!made && !Files.isDirectory(path)) {
        throw new Refusal(path + " is a file; --out takes a new directory");
      }
      Files.createDirectories(path);
      clearUnbegun(path);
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

  /**
   * Empties the directory of a run that died before it created anything, and says if it was one.
   */
  public static boolean clearUnbegun(Path path) {
    RunDirectory directory = new RunDirectory(path);
    if (!holdsUnbegunRun(directory)) {
      return false;
    }
    try (Ownership unused = Ownership.take(directory)) {
      // Its process may have got further before it died.
      if (directory.hasBegun()) {
        return false;
      }
      new NewDirectory(path, false).discard();
      return true;
    }
  }

  public static boolean holdsUnbegunRun(RunDirectory directory) {
    String[] names = directory.path().toFile().list();
    return names != null
        && Ownership.wasTaken(directory)
        && Arrays.stream(names)
            .allMatch(name -> name.equals(Ownership.FILE) || EARLY_FILES.contains(name))
        && !directory.hasBegun();
  }

  /** Leaves things as they were, for a run that never began. */
  public void discard() {
    Sandbox.delete(new RunDirectory(path).sandbox());
    EARLY_FILES.forEach(name -> path.resolve(name).toFile().delete());
    path.resolve(Ownership.FILE).toFile().delete();
    if (made) {
      path.toFile().delete();
    }
  }
}
