package io.lagdrill.journal;

import java.nio.file.Path;
import java.util.List;
import org.apache.commons.csv.CSVRecord;

/**
 * One row of {@code partitions.csv}: a partition as one group saw it.
 *
 * @param topic the topic's name in the drill file
 * @param end the end offset, which approximates the number of messages sent to the partition
 * @param owner the client id of the assigned consumer, or empty if there was none
 */
public record PartitionRow(
    double elapsed, String group, String topic, int partition, long lag, long end, String owner) {
  private static final List<String> HEADING =
      List.of("elapsed", "group", "topic", "partition", "lag", "end", "owner");

  static void append(Path file, List<PartitionRow> rows) {
    CsvFile.appendRows(file, HEADING, rows.stream().map(PartitionRow::cells).toList());
  }

  static List<PartitionRow> read(Path file) {
    return CsvFile.readRows(file, HEADING, PartitionRow::parse);
  }

  private List<String> cells() {
    return List.of(
        CsvCells.seconds(elapsed),
        CsvCells.escape(group),
        CsvCells.escape(topic),
        Integer.toString(partition),
        Long.toString(lag),
        Long.toString(end),
        CsvCells.escape(owner));
  }

  private static PartitionRow parse(CSVRecord cells) {
    return new PartitionRow(
        Double.parseDouble(cells.get(0)),
        CsvCells.unescape(cells.get(1)),
        CsvCells.unescape(cells.get(2)),
        Integer.parseInt(cells.get(3)),
        Long.parseLong(cells.get(4)),
        Long.parseLong(cells.get(5)),
        CsvCells.unescape(cells.get(6)));
  }
}
