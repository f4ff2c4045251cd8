package io.lagdrill.report.html;

import java.util.List;

/** One piece of a {@link Page}. All of its text is shown as text, whoever wrote it. */
public sealed interface Block
    permits Block.Banner,
        Block.Tiles,
        Block.Heading,
        Block.Subheading,
        Block.Paragraph,
        Block.Bullets,
        Block.Findings,
        Table,
        Charts,
        HeatMap {
  /** The conclusion of a page. */
  record Banner(Tone tone, String word, String text, List<String> notes) implements Block {}

  /** A row of headline figures. */
  record Tiles(List<Tile> tiles) implements Block {}

  /** One of them. */
  record Tile(String label, String value, String detail, Tone tone) {}

  /** Begins a section. */
  record Heading(String text) implements Block {}

  /** Begins a part of one. */
  record Subheading(String text) implements Block {}

  /** Running text. */
  record Paragraph(String text) implements Block {}

  /** A list. */
  record Bullets(List<String> items) implements Block {}

  /** Things to put right, side by side. */
  record Findings(List<Finding> findings) implements Block {}

  /** One of them. */
  record Finding(
      Tone tone, String level, String title, String id, String evidence, String advice) {}
}
