package io.lagdrill.journal;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * One row of {@code partitions.csv}: a partition as one group saw it.
 *
 * @param topic its name in the drill file
 * @param end its end offset, which is near enough the count of messages it was sent
 * @param owner the client id of the consumer that held it; empty if none did
 */
public record PartitionRow(
    double elapsed, String group, String topic, int partition, long lag, long end, String owner) {
  private static final List<String> HEADING =
      List.of("elapsed", "group", "topic", "partition", "lag", "end", "owner");

  static void append(Path file, List<PartitionRow> rows) {
    StringBuilder text = new StringBuilder(Files.exists(file) ? "" : CsvCells.row(HEADING));
    for (PartitionRow row : rows) {
      text.append(
          CsvCells.row(
              List.of(
                  CsvCells.number(Math.round(row.elapsed * 1000) / 1000.0),
                  CsvCells.text(row.group),
                  CsvCells.text(row.topic),
                  Integer.toString(row.partition),
                  Long.toString(row.lag),
                  Long.toString(row.end),
                  CsvCells.text(row.owner))));
    }
    AppendOnlyFile.append(file, text.toString(), false);
  }

  static List<PartitionRow> read(Path file) {
    List<PartitionRow> rows = new ArrayList<>();
    CsvCells.read(
        file,
        cells -> {
          if (!cells.get(0).equals(HEADING.get(0))) {
            rows.add(
                new PartitionRow(
                    Double.parseDouble(cells.get(0)),
                    CsvCells.name(cells.get(1)),
                    CsvCells.name(cells.get(2)),
                    Integer.parseInt(cells.get(3)),
                    Long.parseLong(cells.get(4)),
                    Long.parseLong(cells.get(5)),
                    CsvCells.name(cells.get(6))));
          }
        });
    return rows;
  }
}
