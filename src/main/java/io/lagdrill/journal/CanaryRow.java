package io.lagdrill.journal;

import io.lagdrill.core.signal.LatencyCounts;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVRecord;

/**
 * One row of {@code canaries.csv}: the requests of a canary that were due in the tick that ends at
 * a time.
 *
 * @param errors how many of them failed or timed out. Each of those has the timeout as its latency.
 * @param micros the text of their {@link LatencyCounts}, which takes less memory than the counts do
 */
public record CanaryRow(double elapsed, String canary, long requests, long errors, String micros) {
  private static final List<String> HEADING =
      List.of("elapsed", "canary", "requests", "errors", "microseconds");
  private static final Pattern LATENCIES = Pattern.compile("(?:\\d{1,12}+(?:x\\d{1,9}+)?+ ?+)*+");

  public LatencyCounts latencies() {
    return LatencyCounts.parse(micros);
  }

  public static void append(RunDirectory directory, List<CanaryRow> rows) {
    CsvFile.appendRows(directory.canaries(), HEADING, rows.stream().map(CanaryRow::cells).toList());
  }

  static List<CanaryRow> read(Path file) {
    return CsvFile.readRows(file, HEADING, CanaryRow::parse);
  }

  private List<String> cells() {
    return List.of(
        CsvCells.seconds(elapsed),
        CsvCells.escape(canary),
        Long.toString(requests),
        Long.toString(errors),
        micros);
  }

  private static CanaryRow parse(CSVRecord cells) {
    if (!LATENCIES.matcher(cells.get(4)).matches()) {
      throw new NumberFormatException("its latencies are not numbers");
    }
    return new CanaryRow(
        Double.parseDouble(cells.get(0)),
        CsvCells.unescape(cells.get(1)),
        Long.parseLong(cells.get(2)),
        Long.parseLong(cells.get(3)),
        cells.get(4));
  }
}
