package io.lagdrill.journal;

import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.protocol.Json;
import io.lagdrill.protocol.Ledger;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The files of one run. */
public record RunDirectory(Path path) {

  public Path drill() {
    return path.resolve("drill.yaml");
  }

  public Path sandbox() {
    return path.resolve("sandbox");
  }

  public Path log() {
    return path.resolve("clients.log");
  }

  Path journal() {
    return path.resolve("journal.jsonl");
  }

  Path series() {
    return path.resolve("series.csv");
  }

  Path partitions() {
    return path.resolve("partitions.csv");
  }

  Path progress() {
    return path.resolve("progress.json");
  }

  private Path ledger() {
    return path.resolve("ledger.json");
  }

  /** Reads the run as far as it has got, be it live, over or killed. */
  public RunRecord read() {
    try {
      return RunRecord.read(this);
    } catch (IOException
        | UncheckedIOException
        | NumberFormatException
        | IndexOutOfBoundsException e) {
      throw damaged(e);
    }
  }

  public Ledger readLedger() {
    try {
      return Files.exists(ledger())
          ? Json.read(Files.readString(ledger()), Ledger.class)
          : Ledger.EMPTY;
    } catch (IOException e) {
      throw damaged(e);
    }
  }

  public void save(Ledger ledger) {
    replace(ledger(), Json.write(ledger));
  }

  public void save(Progress progress) {
    replace(progress(), Json.write(progress));
  }

  public void add(List<PartitionRow> rows) {
    PartitionRow.append(partitions(), rows);
  }

  /** Gives a file new text, so that a reader or a crash sees either all of it or the old. */
  public static void replace(Path file, String text) {
    Path next = file.resolveSibling("." + file.getFileName() + ".new");
    try {
      Files.writeString(
          next,
          text,
          StandardOpenOption.CREATE,
          StandardOpenOption.TRUNCATE_EXISTING,
          StandardOpenOption.DSYNC);
      Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new Failure("cannot write " + file, e);
    }
  }

  private Refusal damaged(Exception cause) {
    return new Refusal("cannot read the run in " + path + ": " + Failure.rootCause(cause), cause);
  }
}
