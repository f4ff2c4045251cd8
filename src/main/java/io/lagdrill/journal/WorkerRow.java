package io.lagdrill.journal;

import java.nio.file.Path;
import java.util.List;
import org.apache.commons.csv.CSVRecord;

/**
 * One row of {@code workers.csv}: what a worker did in one second. Rates are in messages or bytes
 * per second.
 *
 * @param share the worker's share of the load, which follows its partitions in the workers' group
 * @param drainRate the drain rate of all groups together
 * @param cpu the share of its processors that the worker used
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
    CsvFile.appendRows(directory.workers(), HEADING, rows.stream().map(WorkerRow::cells).toList());
  }

  static List<WorkerRow> read(Path file) {
    return CsvFile.readRows(file, HEADING, WorkerRow::parse);
  }

  private List<String> cells() {
    return List.of(
        CsvCells.seconds(elapsed),
        CsvCells.escape(worker),
        CsvCells.number(share),
        CsvCells.number(loadRate),
        CsvCells.number(loadBytes),
        CsvCells.number(shortfall),
        CsvCells.number(drainRate),
        CsvCells.number(cpu));
  }

  private static WorkerRow parse(CSVRecord cells) {
    return new WorkerRow(
        Double.parseDouble(cells.get(0)),
        CsvCells.unescape(cells.get(1)),
        Double.parseDouble(cells.get(2)),
        Double.parseDouble(cells.get(3)),
        Double.parseDouble(cells.get(4)),
        Double.parseDouble(cells.get(5)),
        Double.parseDouble(cells.get(6)),
        Double.parseDouble(cells.get(7)));
  }
}
