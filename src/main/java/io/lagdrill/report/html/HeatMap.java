package io.lagdrill.report.html;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.journal.PartitionRow;
import io.lagdrill.report.json.JsonOutput;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Shows the lag of a group's partitions over time. Where cells are merged, the largest lag is kept.
 *
 * @param times the elapsed seconds of each column
 */
record HeatMap(String title, String note, List<Double> times, List<Row> rows) implements Block {
  private static final int MAX_ROWS = 100;
  private static final int MAX_COLUMNS = 160;

  private record Partition(String topic, int number) {}

  record Row(String label, List<Double> lags) {}

  /** Returns the data that the page's script draws. */
  public String json() {
    return JsonOutput.compact(this);
  }

  /** Returns the map, or empty if the run has fewer than two samples of the group's partitions. */
  static Optional<HeatMap> of(RunView view, String group) {
    NavigableMap<Double, List<PartitionRow>> samples = view.partitions(group);
    if (samples.size() < 2) {
      return Optional.empty();
    }
    List<Partition> partitions = new ArrayList<>();
    Map<String, Integer> firstIndexOfTopic = new HashMap<>();
    for (String topic : view.drill().topicsOf(group)) {
      firstIndexOfTopic.put(topic, partitions.size());
      IntStream.range(0, view.drill().workload().topic(topic).partitions())
          .forEach(number -> partitions.add(new Partition(topic, number)));
    }
    int partitionsPerRow = (partitions.size() + MAX_ROWS - 1) / MAX_ROWS;
    int samplesPerColumn = (samples.size() + MAX_COLUMNS - 1) / MAX_COLUMNS;
    double[] times = new double[(samples.size() + samplesPerColumn - 1) / samplesPerColumn];
    double[][] lags =
        new double[(partitions.size() + partitionsPerRow - 1) / partitionsPerRow][times.length];
    Arrays.stream(lags).forEach(row -> Arrays.fill(row, Double.NEGATIVE_INFINITY));
    int sample = 0;
    double maxLag = 0;
    for (List<PartitionRow> rows : samples.values()) {
      int column = sample++ / samplesPerColumn;
      for (PartitionRow row : rows) {
        int position = firstIndexOfTopic.getOrDefault(row.topic(), 0) + row.partition();
        double[] cells = lags[Math.min(position / partitionsPerRow, lags.length - 1)];
        cells[column] = Math.max(cells[column], (double) row.lag());
        maxLag = Math.max(maxLag, cells[column]);
        times[column] = row.elapsed();
      }
    }
    List<Row> rows = new ArrayList<>();
    for (int row = 0; row < lags.length; row++) {
      Partition first = partitions.get(row * partitionsPerRow);
      rows.add(
          new Row(
              first.topic() + " " + first.number() + (partitionsPerRow > 1 ? "…" : ""),
              Arrays.stream(lags[row]).boxed().toList()));
    }
    String note =
        "The darkest cell is a lag of %s messages. A row that stays dark belongs to a consumer that finishes last.%s"
            .formatted(
                HumanFormat.count(maxLag),
                partitionsPerRow > 1
                    ? " Each row is the worst of " + partitionsPerRow + " partitions."
                    : "");
    return Optional.of(
        new HeatMap(
            "Lag by partition: " + group, note, Arrays.stream(times).boxed().toList(), rows));
  }
}
