package io.lagdrill.journal;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Drill;
import io.lagdrill.engine.protocol.GroupTally;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** {@code series.csv}: a row a second. A row describes the second that ends at its time. */
public final class TimeSeries {
  /** The column of the load that was ordered; empty for `max`. */
  public static final String ORDERED_LOAD = "order.load";

  private static final List<String> FIXED = List.of("elapsed", "time", "phase");

  private final double[] elapsed;
  private final List<String> phases;
  private final Map<String, double[]> columns;

  private TimeSeries(double[] elapsed, List<String> phases, Map<String, double[]> columns) {
    this.elapsed = elapsed;
    this.phases = phases;
    this.columns = columns;
  }

  /** The column of a group's cap; empty while it has none. */
  public static String cap(String group) {
    return "order.cap." + group;
  }

  /** The column of a group's count so far. */
  public static String count(GroupTally.Counter counter, String group) {
    return "count." + counter.name().toLowerCase(Locale.ROOT) + "." + group;
  }

  public int size() {
    return elapsed.length;
  }

  public double elapsed(int row) {
    return elapsed[row];
  }

  /** The name of the phase during which a row's second passed. */
  public String phase(int row) {
    return phases.get(row);
  }

  public Set<String> columns() {
    return columns.keySet();
  }

  /** NaN where it is unknown. */
  public double value(String column, int row) {
    double[] values = columns.get(column);
    return values == null ? Double.NaN : values[row];
  }

  static TimeSeries read(Path file) {
    List<String> heading = new ArrayList<>();
    List<String> phases = new ArrayList<>();
    List<double[]> rows = new ArrayList<>();
    CsvCells.read(
        file,
        cells -> {
          if (heading.isEmpty()) {
            cells.forEach(cell -> heading.add(CsvCells.name(cell)));
            return;
          }
          double[] row = new double[heading.size()];
          row[0] = Double.parseDouble(cells.get(0));
          phases.add(CsvCells.name(cells.get(2)));
          for (int column = FIXED.size(); column < row.length; column++) {
            String cell = cells.get(column);
            row[column] = cell.isEmpty() ? Double.NaN : Double.parseDouble(cell);
          }
          rows.add(row);
        });
    Map<String, double[]> columns = new LinkedHashMap<>();
    for (int column = FIXED.size(); column < heading.size(); column++) {
      columns.put(heading.get(column), column(rows, column));
    }
    return new TimeSeries(column(rows, 0), phases, columns);
  }

  private static double[] column(List<double[]> rows, int index) {
    return rows.stream().mapToDouble(row -> row[index]).toArray();
  }

  /** Adds rows. */
  public static final class Appender {
    private final Path file;
    private final List<String> columns;

    /** A file that has its heading already keeps the columns that it has. */
    public Appender(RunDirectory directory, Drill drill) {
      file = directory.series();
      Set<String> existing = read(file).columns();
      columns = existing.isEmpty() ? columnsOf(drill) : List.copyOf(existing);
      if (existing.isEmpty()) {
        AppendOnlyFile.append(
            file,
            CsvCells.row(
                Stream.concat(FIXED.stream(), columns.stream()).map(CsvCells::text).toList()),
            false);
      }
    }

    public void add(double elapsed, Instant time, String phase, Map<String, Double> values) {
      List<String> cells = new ArrayList<>();
      cells.add(CsvCells.number(Math.round(elapsed * 1000) / 1000.0));
      cells.add(time.truncatedTo(ChronoUnit.MILLIS).toString());
      cells.add(CsvCells.text(phase));
      columns.forEach(column -> cells.add(CsvCells.number(values.get(column))));
      AppendOnlyFile.append(file, CsvCells.row(cells), false);
    }

    private static List<String> columnsOf(Drill drill) {
      List<String> columns = new ArrayList<>();
      Arrays.stream(Signal.values()).map(Signal::key).forEach(columns::add);
      columns.addAll(drill.metrics().signals().keySet());
      for (String group : drill.groups().keySet()) {
        Arrays.stream(Signal.values())
            .filter(Signal::perGroup)
            .forEach(signal -> columns.add(signal.key(group)));
      }
      Arrays.stream(Gauge.values()).map(Gauge::key).forEach(columns::add);
      columns.add(ORDERED_LOAD);
      for (String group : drill.groups().keySet()) {
        columns.add(cap(group));
        columns.add(Gauge.WRITE_BUSY.key(group));
        Arrays.stream(GroupTally.Counter.values())
            .forEach(counter -> columns.add(count(counter, group)));
      }
      return columns;
    }
  }
}
