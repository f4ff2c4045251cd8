package io.lagdrill.report.html;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.journal.PartitionRow;
import io.lagdrill.report.json.JsonTree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.IntStream;

/** The lag of a group's partitions over time. Where cells are merged, the largest lag is kept. */
record HeatMap(String json) implements Block {
  private static final int MOST_ROWS = 100;
  private static final int MOST_COLUMNS = 160;

  private record Partition(String topic, int number) {}

  /** Empty if the run has fewer than two samples of the group's partitions. */
  static Optional<HeatMap> of(RunView view, String group) {
    NavigableMap<Double, List<PartitionRow>> samples = view.partitions(group);
    if (samples.size() < 2) {
      return Optional.empty();
    }
    List<Partition> partitions = new ArrayList<>();
    Map<String, Integer> firsts = new HashMap<>();
    for (String topic : view.drill().topicsOf(group)) {
      firsts.put(topic, partitions.size());
      IntStream.range(0, view.drill().workload().topic(topic).partitions())
          .forEach(number -> partitions.add(new Partition(topic, number)));
    }
    int tall = (partitions.size() + MOST_ROWS - 1) / MOST_ROWS;
    int wide = (samples.size() + MOST_COLUMNS - 1) / MOST_COLUMNS;
    double[] times = new double[(samples.size() + wide - 1) / wide];
    double[][] lags = new double[(partitions.size() + tall - 1) / tall][times.length];
    Arrays.stream(lags).forEach(row -> Arrays.fill(row, Double.NEGATIVE_INFINITY));
    int sample = 0;
    double most = 0;
    for (List<PartitionRow> rows : samples.values()) {
      int column = sample++ / wide;
      for (PartitionRow row : rows) {
        int position = firsts.getOrDefault(row.topic(), 0) + row.partition();
        double[] cells = lags[Math.min(position / tall, lags.length - 1)];
        cells[column] = Math.max(cells[column], (double) row.lag());
        most = Math.max(most, cells[column]);
        times[column] = row.elapsed();
      }
    }
    List<Object> rows = new ArrayList<>();
    for (int row = 0; row < lags.length; row++) {
      Partition first = partitions.get(row * tall);
      rows.add(
          JsonTree.of(
              "label",
              first.topic() + " " + first.number() + (tall > 1 ? "…" : ""),
              "lags",
              Charts.numbers(Arrays.stream(lags[row]).boxed().toList())));
    }
    String note =
        "Darkest is %s messages. A row that stays dark is a consumer that finishes last.%s"
            .formatted(
                HumanFormat.count(most),
                tall > 1 ? " Each row is the worst of " + tall + " partitions." : "");
    return Optional.of(
        new HeatMap(
            JsonTree.json(
                JsonTree.of(
                    "title",
                    "Lag by partition: " + group,
                    "note",
                    note,
                    "times",
                    times,
                    "rows",
                    rows),
                false)));
  }
}
