package io.lagdrill.report.html;

import java.util.List;

/** One piece of a {@link Page}. Its text is always escaped, because it may come from a user. */
public sealed interface Block
    permits Block.Banner,
        Block.Tiles,
        Block.Heading,
        Block.Subheading,
        Block.Paragraph,
        Block.Bullets,
        Block.Code,
        Block.Findings,
        Table,
        Charts,
        HeatMap {
  /** The conclusion of a page. */
  record Banner(Tone tone, String word, String text, List<String> notes) implements Block {}

  /** A row of headline figures. */
  record Tiles(List<Tile> tiles) implements Block {}

  /** A headline figure, with a line of detail. */
  record Tile(String label, String value, String detail, Tone tone) {}

  /** The heading of a section. */
  record Heading(String text) implements Block {}

  /** A heading within a section. */
  record Subheading(String text) implements Block {}

  /** A paragraph of plain text. */
  record Paragraph(String text) implements Block {}

  /** A bulleted list. */
  record Bullets(List<String> items) implements Block {}

  /** Lines to copy, which keep their indentation. */
  record Code(String text) implements Block {}

  /** A row of findings. */
  record Findings(List<Finding> findings) implements Block {}

  /** A problem, with its evidence and what to change. */
  record Finding(
      Tone tone, String level, String title, String id, String evidence, String advice) {}
}
