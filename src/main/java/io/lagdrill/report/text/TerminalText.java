package io.lagdrill.report.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.WordUtils;

/** Lays out text in at most 100 columns, and removes control characters from it. */
public final class TerminalText {
  private static final int WIDTH = 100;
  private static final int GAP = 2;
  private static final int MIN_LAST_COLUMN_WIDTH = 24;
  private static final Pattern CONTROL =
      Pattern.compile(
          "[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}\\x{FFFE}\\x{FFFF}]");

  private final List<String> lines = new ArrayList<>();

  /** Replaces line breaks, and anything else that a terminal or XML parser acts on, with spaces. */
  public static String plain(String text) {
    return CONTROL.matcher(text).replaceAll(" ");
  }

  public TerminalText gap() {
    if (!lines.isEmpty() && !lines.getLast().isEmpty()) {
      lines.add("");
    }
    return this;
  }

  /** Adds text that wraps beside a label. */
  public TerminalText line(String label, String text) {
    String lead = plain(label);
    for (String line :
        WordUtils.wrap(plain(text), WIDTH - lead.length(), "\n", true).split("\n", -1)) {
      lines.add((lead + line).stripTrailing());
      lead = " ".repeat(lead.length());
    }
    return this;
  }

  /** Adds aligned columns. The last one wraps, and the widest of the others are cut to fit. */
  public TerminalText table(String indent, List<List<String>> rows) {
    int[] widths = new int[rows.isEmpty() ? 0 : rows.getFirst().size() - 1];
    int lastWidth = 0;
    for (List<String> row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
      lastWidth =
          Math.max(lastWidth, Math.min(MIN_LAST_COLUMN_WIDTH, row.get(widths.length).length()));
    }
    int room = WIDTH - indent.length() - GAP * widths.length - Math.max(1, lastWidth);
    while (Arrays.stream(widths).sum() > room) {
      int widest = Arrays.stream(widths).max().orElseThrow();
      Arrays.setAll(widths, column -> Math.min(widths[column], widest - 1));
    }
    for (List<String> row : rows) {
      StringBuilder lead = new StringBuilder(indent);
      for (int column = 0; column < widths.length; column++) {
        String cell = StringUtils.abbreviate(row.get(column), "…", Math.max(2, widths[column]));
        lead.append(StringUtils.rightPad(cell, widths[column] + GAP));
      }
      line(lead.toString(), row.get(widths.length));
    }
    return this;
  }

  @Override
  public String toString() {
    return String.join("\n", lines).stripTrailing();
  }
}
