package io.lagdrill.journal;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.SessionState;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.Drill;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.format.TallyMapper;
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

/** The content of {@code series.csv}. Each row describes the second that ends at its time. */
public final class TimeSeries {
  /** The column of the ordered load. Its cells are empty while the load is {@code max}. */
  public static final String ORDERED_LOAD = "order.load";

  private static final List<String> LEADING_COLUMNS = List.of("elapsed", "time", "phase");

  private final double[] elapsed;
  private final List<String> phases;
  private final Map<String, double[]> columns;

  private TimeSeries(double[] elapsed, List<String> phases, Map<String, double[]> columns) {
    this.elapsed = elapsed;
    this.phases = phases;
    this.columns = columns;
  }

  /** Returns the column of a group's rate cap. Its cells are empty while the group has none. */
  public static String cap(String group) {
    return "order.cap." + group;
  }

  /** Returns the column of one of a group's cumulative counters. */
  public static String count(GroupTally.Counter counter, String group) {
    return "count." + TallyMapper.word(counter).toLowerCase(Locale.ROOT) + "." + group;
  }

  public int size() {
    return elapsed.length;
  }

  public double elapsed(int row) {
    return elapsed[row];
  }

  /**
   * Returns the name of the phase that was running during a row's second. It is empty while a phase
   * waited for a baseline or for a cache to be dropped.
   */
  public String phase(int row) {
    return phases.get(row);
  }

  public Set<String> columns() {
    return columns.keySet();
  }

  /** Returns the value of a cell, or NaN if the cell is empty or the column does not exist. */
  public double value(String column, int row) {
    double[] values = columns.get(column);
    return values == null ? Double.NaN : values[row];
  }

  static TimeSeries read(Path file) {
    List<String> heading = new ArrayList<>();
    List<String> phases = new ArrayList<>();
    List<double[]> rows = new ArrayList<>();
    CsvFile.forEachRow(
        file,
        cells -> {
          if (heading.isEmpty()) {
            cells.forEach(cell -> heading.add(CsvCells.unescape(cell)));
            return;
          }
          double[] row = new double[heading.size()];
          row[0] = Double.parseDouble(cells.get(0));
          phases.add(CsvCells.unescape(cells.get(2)));
          for (int column = LEADING_COLUMNS.size(); column < row.length; column++) {
            String cell = cells.get(column);
            row[column] = cell.isEmpty() ? Double.NaN : Double.parseDouble(cell);
          }
          rows.add(row);
        });
    Map<String, double[]> columns = new LinkedHashMap<>();
    for (int column = LEADING_COLUMNS.size(); column < heading.size(); column++) {
      columns.put(heading.get(column), column(rows, column));
    }
    return new TimeSeries(column(rows, 0), phases, columns);
  }

  private static double[] column(List<double[]> rows, int index) {
    return rows.stream().mapToDouble(row -> row[index]).toArray();
  }

  /** Appends rows to {@code series.csv}. */
  public static final class Appender {
    private final Path file;
    private final List<String> columns;

    /** Writes the heading of a new file. A file that already has one keeps its columns. */
    public Appender(RunDirectory directory, Drill drill) {
      file = directory.series();
      List<String> existing =
          CsvFile.readHeading(file).stream()
              .skip(LEADING_COLUMNS.size())
              .map(CsvCells::unescape)
              .toList();
      columns = existing.isEmpty() ? columnsOf(drill) : existing;
      if (existing.isEmpty()) {
        CsvFile.appendRow(
            file,
            Stream.concat(LEADING_COLUMNS.stream(), columns.stream())
                .map(CsvCells::escape)
                .toList());
      }
    }

    public void add(double elapsed, Instant time, String phase, Map<String, Double> values) {
      List<String> cells = new ArrayList<>();
      cells.add(CsvCells.seconds(elapsed));
      cells.add(time.truncatedTo(ChronoUnit.MILLIS).toString());
      cells.add(CsvCells.escape(phase));
      columns.forEach(column -> cells.add(CsvCells.number(values.get(column))));
      CsvFile.appendRow(file, cells);
    }

    private static List<String> columnsOf(Drill drill) {
      List<String> columns = new ArrayList<>();
      Arrays.stream(Signal.values()).map(Signal::key).forEach(columns::add);
      columns.addAll(drill.metrics().signals().keySet());
      drill.canaries().keySet().forEach(name -> columns.add(Canary.signal(name)));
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
        Arrays.stream(SessionState.values()).forEach(state -> columns.add(state.key(group)));
        Arrays.stream(GroupTally.Counter.values())
            .forEach(counter -> columns.add(count(counter, group)));
      }
      return columns;
    }
  }
}
