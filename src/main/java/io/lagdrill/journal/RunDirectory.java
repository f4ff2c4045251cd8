package io.lagdrill.journal;

import io.lagdrill.core.Json;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.engine.protocol.Ledger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;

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
  public StoredRun read() {
    return new StoredRun(this);
  }

  /** Whether its journal has a first line, before which a run creates nothing on the servers. */
  public boolean hasBegun() {
    try {
      return !AppendOnlyFile.read(journal()).isEmpty();
    } catch (IOException e) {
      throw DamagedFileErrors.in(journal(), e);
    }
  }

  public UsageException notARun() {
    return new UsageException(path + " is not a run directory: it has no journal.jsonl");
  }

  /** The ledger is written before the progress, so it may be missing only while that is too. */
  public Ledger readLedger() {
    boolean expected = Files.exists(progress());
    Optional<Ledger> ledger = readJson(ledger(), Ledger.class);
    if (ledger.isEmpty() && expected) {
      throw new UsageException(ledger() + " is missing, so nothing says which messages were sent");
    }
    return ledger.orElse(Ledger.EMPTY);
  }

  Optional<RunProgress> readProgress() {
    return readJson(progress(), RunProgress.class);
  }

  private static <T> Optional<T> readJson(Path file, Class<T> type) {
    try {
      return Files.exists(file)
          ? Optional.of(Json.read(Files.readString(file), type))
          : Optional.empty();
    } catch (IOException e) {
      throw DamagedFileErrors.in(file, e);
    }
  }

  public void save(Ledger ledger) {
    replace(ledger(), Json.write(ledger));
  }

  public void save(RunProgress progress) {
    replace(progress(), Json.write(progress));
  }

  public void add(List<PartitionRow> rows) {
    PartitionRow.append(partitions(), rows);
  }

  /** Gives a file new text, so that a reader or a crash sees either all of it or the old. */
  public static void replace(Path file, String text) {
    write(
        file,
        text,
        StandardOpenOption.CREATE,
        StandardOpenOption.TRUNCATE_EXISTING,
        StandardOpenOption.DSYNC);
  }

  /** The same for a reader alone: it does not wait for the disk, which the drill may be loading. */
  public static void publish(Path file, String text) {
    write(file, text, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING);
  }

  private static void write(Path file, String text, StandardOpenOption... options) {
    Path next = file.resolveSibling("." + file.getFileName() + ".new");
    try {
      Files.writeString(next, text, options);
      Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new DrillException("cannot write " + file, e);
    }
  }
}
