package io.lagdrill.workflow.run;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunLock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * A directory that was empty when a run took it.
 *
 * @param made whether the directory had to be created
 */
public record NewRunDirectory(Path path, boolean made) {

  /** A run writes these files, and its lock, before its journal has a first line. */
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
   * Refuses a directory that has anything in it, since a run is never overwritten. If the run in it
   * was killed before it began, the directory holds nothing of value and is emptied.
   */
  public static NewRunDirectory create(Path path) {
    try {
      boolean made = !Files.exists(path);
      if (!made && !Files.isDirectory(path)) {
        throw new UsageException(path + " is a file; --out takes a new directory");
      }
      Files.createDirectories(path);
      clearUnbegun(path);
      try (Stream<Path> entries = Files.list(path)) {
        if (entries.findAny().isPresent()) {
          throw new UsageException(
              path + " is not empty, and a run is never overwritten; give --out a new directory");
        }
      }
      return new NewRunDirectory(path, made);
    } catch (IOException e) {
      throw new UsageException(
          "cannot create " + path + ": " + e.getClass().getSimpleName() + ", " + e.getMessage(), e);
    }
  }

  /**
   * Empties the directory if its run died before it created anything, and returns whether it did.
   */
  public static boolean clearUnbegun(Path path) {
    RunDirectory directory = new RunDirectory(path);
    if (!holdsUnbegunRun(directory)) {
      return false;
    }
    try (RunLock _ = RunLock.take(directory)) {
      // Its process may have got further before it died.
      if (directory.hasBegun()) {
        return false;
      }
      new NewRunDirectory(path, false).discard();
      return true;
    }
  }

  public static boolean holdsUnbegunRun(RunDirectory directory) {
    String[] names = directory.path().toFile().list();
    return names != null
        && RunLock.wasTaken(directory)
        && Arrays.stream(names)
            .allMatch(name -> name.equals(RunLock.FILE) || EARLY_FILES.contains(name))
        && !directory.hasBegun();
  }

  /** Removes the files of a run that never began, and the directory too if the run created it. */
  public void discard() {
    Sandbox.delete(new RunDirectory(path).sandbox());
    EARLY_FILES.forEach(name -> path.resolve(name).toFile().delete());
    path.resolve(RunLock.FILE).toFile().delete();
    if (made) {
      path.toFile().delete();
    }
  }
}
