package io.lagdrill.journal;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;

/**
 * One row of {@code workers.csv}: a worker's last second. Rates are a second's messages or bytes.
 *
 * @param share of the load, as its consumer group had it
 * @param drainRate of all groups together
 * @param cpu the share of its processors that it used
 */
public record WorkerRow(
    double elapsed,
    String worker,
    double share,
    double loadRate,
    double loadBytes,
    double shortfall,
    double drainRate,
    double cpu) {
  private static final List<String> HEADING =
      List.of(
          "elapsed",
          "worker",
          "share",
          "load.rate",
          "load.bytes",
          "load.shortfall",
          "drain.rate",
          "client.cpu");

  public static void append(RunDirectory directory, List<WorkerRow> rows) {
    Path file = file(directory);
    StringBuilder text = new StringBuilder(Files.exists(file) ? "" : CsvCells.row(HEADING));
    for (WorkerRow row : rows) {
      List<String> cells = new ArrayList<>();
      cells.add(CsvCells.number(Math.round(row.elapsed * 1000) / 1000.0));
      cells.add(CsvCells.text(row.worker));
      DoubleStream.of(row.share, row.loadRate, row.loadBytes, row.shortfall, row.drainRate, row.cpu)
          .forEach(value -> cells.add(CsvCells.number(value)));
      text.append(CsvCells.row(cells));
    }
    AppendOnlyFile.append(file, text.toString(), false);
  }

  static List<WorkerRow> read(RunDirectory directory) {
    List<WorkerRow> rows = new ArrayList<>();
    CsvCells.read(
        file(directory),
        cells -> {
          if (!cells.get(0).equals(HEADING.get(0))) {
            IntToDoubleFunction at = column -> Double.parseDouble(cells.get(column));
            rows.add(
                new WorkerRow(
                    at.applyAsDouble(0),
                    CsvCells.name(cells.get(1)),
                    at.applyAsDouble(2),
                    at.applyAsDouble(3),
                    at.applyAsDouble(4),
                    at.applyAsDouble(5),
                    at.applyAsDouble(6),
                    at.applyAsDouble(7)));
          }
        });
    return rows;
  }

  private static Path file(RunDirectory directory) {
    return directory.path().resolve("workers.csv");
  }
}
