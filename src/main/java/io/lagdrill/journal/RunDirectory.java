package io.lagdrill.journal;

import io.lagdrill.core.Json;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.journal.format.LedgerMapper;
import io.lagdrill.journal.format.StoredLedger;
import io.lagdrill.journal.format.StoredProgress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Names the files of one run, and reads and replaces those that are written as a whole. */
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

  Path workers() {
    return path.resolve("workers.csv");
  }

  Path canaries() {
    return path.resolve("canaries.csv");
  }

  Path progress() {
    return path.resolve("progress.json");
  }

  private Path ledger() {
    return path.resolve("ledger.json");
  }

  /** Reads the run as far as it has got, whether it is live, finished or killed. */
  public StoredRun read() {
    return new StoredRun(this);
  }

  /**
   * Returns whether the journal has its header. A run creates nothing on the servers before that.
   */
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

  /** Reads the ledger. It is written before the progress, so it must exist if the progress does. */
  public Ledger readLedger() {
    boolean expected = Files.exists(progress());
    Optional<Ledger> ledger = readJson(ledger(), StoredLedger.class, LedgerMapper::fromStored);
    if (ledger.isEmpty() && expected) {
      throw new UsageException(
          ledger() + " is missing, so there is no record of which messages were sent");
    }
    return ledger.orElse(Ledger.EMPTY);
  }

  Optional<RunProgress> readProgress() {
    return readJson(progress(), StoredProgress.class, RunProgress::fromStored);
  }

  private static <S, T> Optional<T> readJson(
      Path file, Class<S> storedType, Function<S, T> fromStored) {
    try {
      return Files.exists(file)
          ? Optional.of(fromStored.apply(Json.read(Files.readString(file), storedType)))
          : Optional.empty();
    } catch (IOException e) {
      throw DamagedFileErrors.in(file, e);
    } catch (RuntimeException e) {
      // These files are written on one line.
      throw DamagedFileErrors.in(file, 1, e);
    }
  }

  public void save(Ledger ledger) {
    replaceAndSync(ledger(), Json.write(LedgerMapper.toStored(ledger)));
  }

  public void save(RunProgress progress) {
    replaceAndSync(progress(), Json.write(progress.toStored()));
  }

  public void add(List<PartitionRow> rows) {
    PartitionRow.append(partitions(), rows);
  }

  /**
   * Replaces a file atomically and syncs it, so even a power cut leaves the old or the new text.
   */
  public static void replaceAndSync(Path file, String text) {
    write(
        file,
        text,
        StandardOpenOption.CREATE,
        StandardOpenOption.TRUNCATE_EXISTING,
        StandardOpenOption.DSYNC);
  }

  /** Replaces a file atomically without waiting for the disk, which the drill may be saturating. */
  public static void replaceWithoutSync(Path file, String text) {
    write(file, text, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING);
  }

  private static void write(Path file, String text, StandardOpenOption... options) {
    Path temporary = file.resolveSibling("." + file.getFileName() + ".new");
    try {
      Files.writeString(temporary, text, options);
      Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new DrillException("cannot write " + file, e);
    }
  }
}
