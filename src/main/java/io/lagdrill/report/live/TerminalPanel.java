package io.lagdrill.report.live;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.report.text.TerminalText;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Progress for a terminal: a few lines that are redrawn under the events. */
final class TerminalPanel implements ProgressDisplay {
  private static final String CSI = "\033[";
  private static final int BAR = 24;
  private static final int SPARKS = 48;
  private static final String LEVELS = "▁▂▃▄▅▆▇█";
  private static final int MOST_ROWS = 6;
  private static final int NAME = 16;
  private static final double UNKNOWN = -1;

  private final PrintWriter err;
  private final boolean coloured;
  private final List<Double> lags = new ArrayList<>();
  private int drawn;

  TerminalPanel(PrintWriter err, boolean coloured) {
    this.err = err;
    this.coloured = coloured;
  }

  @Override
  public synchronized void line(String text) {
    clear();
    err.println(text);
  }

  /** With wrapping off, so that a narrow window cuts lines and their count stays right. */
  @Override
  public synchronized void show(LiveStatus status) {
    lags.add(status.value(Signal.LAG.key()).orElse(UNKNOWN));
    List<String> lines = lines(status);
    err.print(erasure() + CSI + "?7l" + String.join("\n", lines) + CSI + "?7h\n");
    err.flush();
    drawn = lines.size();
  }

  @Override
  public synchronized void clear() {
    err.print(erasure());
    err.flush();
    drawn = 0;
  }

  private String erasure() {
    return drawn == 0 ? "" : "\r" + CSI + drawn + "A" + CSI + "J";
  }

  private List<String> lines(LiveStatus status) {
    int filled = (int) Math.round(BAR * status.done());
    List<String> lines = new ArrayList<>(List.of(""));
    lines.add(
        "%s %d/%d  %s%s %s  %s"
            .formatted(
                paint("1", name(status.phase().name())),
                status.state().current().index() + 1,
                status.drill().phases().size(),
                paint("36", "█".repeat(filled)),
                "░".repeat(BAR - filled),
                HumanFormat.seconds(Math.rint(status.state().current().clock())),
                status.eta()));
    lines.add("lag %-7s %s".formatted(status.shown(Signal.LAG), paint("36", sparkline())));
    lines.add(
        "load %s   drain %s%s"
            .formatted(
                status.shown(Signal.LOAD_RATE),
                status.shown(Signal.DRAIN_RATE),
                status.drill().writesToDatabase()
                    ? "   db.qps " + status.shown(Signal.DB_QPS)
                    : ""));
    lines.addAll(few(groups(status)));
    few(status.guards())
        .forEach(guard -> lines.add(paint("33", "guard " + TerminalText.plain(guard))));
    return lines;
  }

  /** Those furthest behind first, when not all of them fit. */
  private static List<String> groups(LiveStatus status) {
    List<String> names = new ArrayList<>(status.drill().groups().keySet());
    if (names.size() > MOST_ROWS) {
      names.sort(Comparator.comparingDouble(name -> -status.value(Signal.LAG.key(name)).orElse(0)));
    }
    int width = names.stream().mapToInt(group -> name(group).length()).max().orElseThrow();
    return names.stream()
        .map(
            group ->
                "  %s  lag %-7s %8s  %s"
                    .formatted(
                        StringUtils.rightPad(name(group), width),
                        status.shown(Signal.LAG, group),
                        status.shown(Signal.DRAIN_RATE, group),
                        status.doing(group)))
        .toList();
  }

  private static List<String> few(List<String> rows) {
    return rows.size() <= MOST_ROWS
        ? rows
        : Stream.concat(
                rows.stream().limit(MOST_ROWS - 1),
                Stream.of("  and " + (rows.size() - MOST_ROWS + 1) + " more"))
            .toList();
  }

  /** The whole run so far, each mark at the peak of its stretch. */
  private String sparkline() {
    double[] peaks = new double[Math.min(SPARKS, lags.size())];
    Arrays.fill(peaks, UNKNOWN);
    for (int at = 0; at < lags.size(); at++) {
      int mark = (int) ((long) at * peaks.length / lags.size());
      peaks[mark] = Math.max(peaks[mark], lags.get(at));
    }
    double top = Math.max(1, Arrays.stream(peaks).max().orElseThrow());
    StringBuilder line = new StringBuilder();
    for (double peak : peaks) {
      line.append(
          peak == UNKNOWN
              ? '?'
              : LEVELS.charAt((int) Math.round(peak / top * (LEVELS.length() - 1))));
    }
    return line.toString();
  }

  private static String name(String text) {
    return StringUtils.abbreviate(TerminalText.plain(text), "…", NAME);
  }

  private String paint(String style, String text) {
    return coloured ? CSI + style + "m" + text + CSI + "0m" : text;
  }
}
