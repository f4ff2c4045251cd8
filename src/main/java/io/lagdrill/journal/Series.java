package io.lagdrill.journal;

import io.lagdrill.drill.Drill;
import io.lagdrill.error.Failure;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.signal.Gauge;
import io.lagdrill.signal.Signal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;

/** {@code series.csv}: a row a second. A row describes the second that ends at its time. */
public final class Series {
  /** The column of the load that was ordered; empty for `max`. */
  public static final String ORDERED_LOAD = "order.load";

  private static final List<String> FIXED = List.of("elapsed", "time", "phase");

  private final double[] elapsed;
  private final List<String> phases;
  private final Map<String, double[]> columns;

  private Series(double[] elapsed, List<String> phases, Map<String, double[]> columns) {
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

  static Series read(Path file) throws IOException {
    List<CSVRecord> records = Cells.rows(file).getRecords();
    int size = Math.max(0, records.size() - 1);
    double[] elapsed = new double[size];
    List<String> phases = new ArrayList<>();
    double[][] values = new double[records.isEmpty() ? 0 : records.get(0).size()][size];
    for (int row = 0; row < size; row++) {
      CSVRecord record = records.get(row + 1);
      elapsed[row] = Double.parseDouble(record.get(0));
      phases.add(Cells.name(record.get(2)));
      for (int column = FIXED.size(); column < values.length; column++) {
        String cell = record.get(column);
        values[column][row] = cell.isEmpty() ? Double.NaN : Double.parseDouble(cell);
      }
    }
    Map<String, double[]> columns = new LinkedHashMap<>();
    for (int column = FIXED.size(); column < values.length; column++) {
      columns.put(Cells.name(records.get(0).get(column)), values[column]);
    }
    return new Series(elapsed, phases, columns);
  }

  /** Adds rows. */
  public static final class Appender {
    private final Path file;
    private final List<String> columns;

    /** A file that has its heading already keeps the columns that it has. */
    public Appender(RunDirectory directory, Drill drill) {
      file = directory.series();
      try {
        Optional<CSVRecord> heading = Cells.rows(file).stream().findFirst();
        columns =
            heading
                .map(cells -> cells.stream().skip(FIXED.size()).map(Cells::name).toList())
                .orElseGet(() -> columnsOf(drill));
        if (heading.isEmpty()) {
          Lines.append(
              file,
              Cells.row(Stream.concat(FIXED.stream(), columns.stream()).map(Cells::text).toList()),
              false);
        }
      } catch (IOException e) {
        throw new Failure("cannot read " + file, e);
      }
    }

    public void add(double elapsed, Instant time, String phase, Map<String, Double> values) {
      List<String> cells = new ArrayList<>();
      cells.add(Cells.number(Math.round(elapsed * 1000) / 1000.0));
      cells.add(time.truncatedTo(ChronoUnit.MILLIS).toString());
      cells.add(Cells.text(phase));
      columns.forEach(column -> cells.add(Cells.number(values.get(column))));
      Lines.append(file, Cells.row(cells), false);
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
