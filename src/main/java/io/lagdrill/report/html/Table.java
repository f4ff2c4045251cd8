package io.lagdrill.report.html;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A table of text. A table with no rows is left off its page.
 *
 * @param folded the caption that the table is collapsed behind, or empty if it is always shown
 */
public record Table(List<String> heads, List<List<Cell>> rows, String folded) implements Block {
  /** A value, with an optional note in small print under it. */
  public record Cell(String text, Tone tone, String note) {
    private static final int MAX_UNWRAPPED_LENGTH = 22;

    public Cell(String text, Tone tone) {
      this(text, tone, "");
    }

    /** Tells the page's template whether the text is long enough to wrap. */
    public boolean prose() {
      return text.length() > MAX_UNWRAPPED_LENGTH;
    }
  }

  /** Creates an empty table, to be filled with {@link #row}. */
  public static Table of(String... heads) {
    return of(List.of(heads));
  }

  public static Table of(List<String> heads) {
    return new Table(heads, new ArrayList<>(), "");
  }

  /** Creates a table from a terminal's, whose first row has the headings in lower case. */
  static Table ofTexts(List<List<String>> texts) {
    Table table =
        of(texts.stream().limit(1).flatMap(List::stream).map(StringUtils::capitalize).toList());
    texts.stream().skip(1).forEach(row -> table.row(row.toArray()));
    return table;
  }

  /** Adds a row. A value that is not a {@link Cell} is shown as plain text. */
  public void row(Object... cells) {
    rows.add(
        Arrays.stream(cells)
            .map(one -> one instanceof Cell cell ? cell : new Cell(one.toString(), Tone.PLAIN))
            .toList());
  }

  public Table foldedBehind(String caption) {
    return new Table(heads, rows, caption);
  }

  /** Returns the headings and then each row, without tones or notes. */
  public List<List<String>> texts() {
    return Stream.concat(
            Stream.of(heads), rows.stream().map(row -> row.stream().map(Cell::text).toList()))
        .toList();
  }
}
