package io.lagdrill.report.html;

import static java.util.stream.Collectors.joining;

import io.lagdrill.report.text.TerminalText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Renders blocks as Markdown, escaped so that no text becomes markup, a link or a mention. */
final class MarkdownRenderer {
  private static final Pattern MARKUP =
      Pattern.compile(
          "[\\\\`*\\[\\]|~$]|(?<![\\p{L}\\p{N}])_|_(?![\\p{L}\\p{N}])|^[-+>=]|#|(?<=^\\d{1,9})[.)](?="
              + " )");
  private static final Pattern LINK = Pattern.compile("@|:(?=//)|(?<=www)\\.");

  private MarkdownRenderer() {}

  static String of(String title, String subtitle, List<Block> blocks) {
    List<String> parts = new ArrayList<>(List.of("# " + text(title), text(subtitle)));
    for (int i = 0; i < blocks.size(); i++) {
      boolean headingOfCharts =
          blocks.get(i) instanceof Block.Heading
              && i + 1 < blocks.size()
              && blocks.get(i + 1) instanceof Charts;
      String part = headingOfCharts ? "" : block(blocks.get(i));
      if (!part.isEmpty()) {
        parts.add(part);
      }
    }
    return String.join("\n\n", parts) + "\n";
  }

  private static String block(Block block) {
    return switch (block) {
      case Block.Banner banner ->
          "**%s.** %s".formatted(text(banner.word().toUpperCase(Locale.ROOT)), text(banner.text()))
              + banner.notes().stream().map(note -> "\n\n" + text(note)).collect(joining());
      case Block.Tiles tiles ->
          list(
              tiles.tiles().stream()
                  .map(tile ->
                      "%s: **%s** (%s)"
                          .formatted(text(tile.label()), text(tile.value()), text(tile.detail()))));
      case Block.Heading heading -> "## " + text(heading.text());
      case Block.Subheading heading -> "### " + text(heading.text());
      case Block.Paragraph paragraph -> text(paragraph.text());
      case Block.Bullets bullets -> list(bullets.items().stream().map(MarkdownRenderer::text));
      case Block.Code code -> code.text().indent(4).stripTrailing();
      case Block.Findings findings ->
          list(findings.findings().stream().map(MarkdownRenderer::finding));
      case Table table when table.folded().isEmpty() -> table(table);
      default -> "";
    };
  }

  private static String finding(Block.Finding finding) {
    return "**%s** (%s, `%s`). %s Change: %s"
        .formatted(
            text(finding.title()),
            finding.level(),
            finding.id(),
            text(finding.evidence()),
            text(finding.advice()));
  }

  private static String list(Stream<String> items) {
    return items.map(item -> "- " + item).collect(joining("\n"));
  }

  private static String table(Table table) {
    StringJoiner lines = new StringJoiner("\n");
    lines.add(row(table.heads().stream().map(MarkdownRenderer::text)));
    lines.add(row(table.heads().stream().map(head -> "---")));
    for (List<Table.Cell> row : table.rows()) {
      lines.add(
          row(
              row.stream()
                  .map(cell ->
                      text(
                          cell.text() + (cell.note().isEmpty() ? "" : " (" + cell.note() + ")")))));
    }
    return lines.toString();
  }

  private static String row(Stream<String> cells) {
    return cells.collect(joining(" | ", "| ", " |"));
  }

  /** Escapes text. An invisible word joiner keeps a URL or a mention from being recognised. */
  private static String text(String text) {
    String escaped = MARKUP.matcher(TerminalText.plain(text).strip()).replaceAll("\\\\$0");
    return LINK.matcher(escaped.replace("&", "&amp;").replace("<", "&lt;")).replaceAll("$0&#8288;");
  }
}
