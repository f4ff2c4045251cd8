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

/** Shows progress on a terminal, as a few lines that are redrawn below the events. */
final class TerminalPanel implements ProgressDisplay {
  private static final String CSI = "\033[";
  private static final int BAR_WIDTH = 24;
  private static final int SPARKLINE_WIDTH = 48;
  private static final String LEVELS = "▁▂▃▄▅▆▇█";
  private static final int MAX_ROWS = 6;
  private static final int MAX_NAME_WIDTH = 16;
  private static final double UNKNOWN = -1;
  private static final String BOLD = "1";
  private static final String YELLOW = "33";
  private static final String CYAN = "36";

  private final PrintWriter err;
  private final boolean coloured;
  private final List<Double> lags = new ArrayList<>();
  private int drawnLines;

  TerminalPanel(PrintWriter err, boolean coloured) {
    this.err = err;
    this.coloured = coloured;
  }

  @Override
  public synchronized void line(String text) {
    clear();
    err.println(text);
  }

  /** Draws with wrapping off, so that a narrow window cuts lines and their count stays right. */
  @Override
  public synchronized void show(LiveStatus status) {
    lags.add(status.value(Signal.LAG.key()).orElse(UNKNOWN));
    List<String> lines = lines(status);
    err.print(eraseSequence() + CSI + "?7l" + String.join("\n", lines) + CSI + "?7h\n");
    err.flush();
    drawnLines = lines.size();
  }

  @Override
  public synchronized void clear() {
    err.print(eraseSequence());
    err.flush();
    drawnLines = 0;
  }

  private String eraseSequence() {
    return drawnLines == 0 ? "" : "\r" + CSI + drawnLines + "A" + CSI + "J";
  }

  private List<String> lines(LiveStatus status) {
    int filled = (int) Math.round(BAR_WIDTH * status.progress());
    List<String> lines = new ArrayList<>(List.of(""));
    lines.add(
        "%s %d/%d  %s%s %s  %s"
            .formatted(
                paint(BOLD, shortName(status.phase().name())),
                status.state().current().index() + 1,
                status.drill().phases().size(),
                paint(CYAN, "█".repeat(filled)),
                "░".repeat(BAR_WIDTH - filled),
                HumanFormat.wholeSeconds(status.state().current().clock()),
                status.eta()));
    lines.add("lag %-7s %s".formatted(status.formatted(Signal.LAG), paint(CYAN, sparkline())));
    lines.add(
        "load %s   drain %s%s"
            .formatted(
                status.formatted(Signal.LOAD_RATE),
                status.formatted(Signal.DRAIN_RATE),
                status.drill().writesToDatabase()
                    ? "   db.qps " + status.formatted(Signal.DB_QPS)
                    : ""));
    lines.addAll(truncate(groupRows(status)));
    if (!status.canaries().isEmpty()) {
      lines.add("canaries  " + String.join("  ", status.canaries()));
    }
    truncate(status.activeGuards())
        .forEach(guard -> lines.add(paint(YELLOW, "guard " + TerminalText.plain(guard))));
    return lines;
  }

  /** Returns a row for each group. If they do not all fit, the largest lags come first. */
  private static List<String> groupRows(LiveStatus status) {
    List<String> names = new ArrayList<>(status.drill().groups().keySet());
    if (names.size() > MAX_ROWS) {
      names.sort(Comparator.comparingDouble(name -> -status.value(Signal.LAG.key(name)).orElse(0)));
    }
    int width = names.stream().mapToInt(group -> shortName(group).length()).max().orElseThrow();
    return names.stream()
        .map(group ->
            "  %s  lag %-7s %8s  %s"
                .formatted(
                    StringUtils.rightPad(shortName(group), width),
                    status.formatted(Signal.LAG, group),
                    status.formatted(Signal.DRAIN_RATE, group),
                    status.describeGroup(group)))
        .toList();
  }

  private static List<String> truncate(List<String> rows) {
    return rows.size() <= MAX_ROWS
        ? rows
        : Stream.concat(
                rows.stream().limit(MAX_ROWS - 1),
                Stream.of("  and " + (rows.size() - MAX_ROWS + 1) + " more"))
            .toList();
  }

  /** Draws the lag of the whole run so far. Each character shows the peak of its interval. */
  private String sparkline() {
    double[] peaks = new double[Math.min(SPARKLINE_WIDTH, lags.size())];
    Arrays.fill(peaks, UNKNOWN);
    for (int tick = 0; tick < lags.size(); tick++) {
      int column = (int) ((long) tick * peaks.length / lags.size());
      peaks[column] = Math.max(peaks[column], lags.get(tick));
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

  private static String shortName(String text) {
    return StringUtils.abbreviate(TerminalText.plain(text), "…", MAX_NAME_WIDTH);
  }

  private String paint(String style, String text) {
    return coloured ? CSI + style + "m" + text + CSI + "0m" : text;
  }
}
