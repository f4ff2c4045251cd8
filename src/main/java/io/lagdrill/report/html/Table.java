package io.lagdrill.report.html;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Rows under headings. One with no rows is left off its page.
 *
 * @param folded the caption behind which it is folded away; empty to show it
 */
public record Table(List<String> heads, List<List<Cell>> rows, String folded) implements Block {
  /** A value, with small print under it. */
  public record Cell(String text, Tone tone, String note) {
    private static final int LONGEST_UNWRAPPED = 22;

    public Cell(String text, Tone tone) {
      this(text, tone, "");
    }

    /** Whether it is long enough to wrap. */
    public boolean prose() {
      return text.length() > LONGEST_UNWRAPPED;
    }
  }

  /** An empty table, to be filled with {@link #row}. */
  public static Table of(String... heads) {
    return of(List.of(heads));
  }

  public static Table of(List<String> heads) {
    return new Table(heads, new ArrayList<>(), "");
  }

  /** Adds a row of cells, or of anything else as its plain text. */
  public void row(Object... cells) {
    rows.add(
        Arrays.stream(cells)
            .map(one -> one instanceof Cell cell ? cell : new Cell(one.toString(), Tone.PLAIN))
            .toList());
  }

  public Table foldedBehind(String caption) {
    return new Table(heads, rows, caption);
  }

  /** The headings and then each row, as bare text. */
  public List<List<String>> texts() {
    return Stream.concat(
            Stream.of(heads), rows.stream().map(row -> row.stream().map(Cell::text).toList()))
        .toList();
  }
}
