package io.lagdrill.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.Mustache;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** A document of blocks that renders as Markdown, or as one HTML file that needs no network. */
public final class Page {
  private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/uPlot.";
  private static final Mustache TEMPLATE =
      new DefaultMustacheFactory().compile(new StringReader(resource("page.mustache")), "page");
  private static final String STYLE = resource(UPLOT + "min.css") + resource("page.css");
  private static final String SCRIPT = resource(UPLOT + "iife.min.js") + resource("page.js");

  private final String title;
  private final String subtitle;
  private final List<Block> blocks = new ArrayList<>();

  public Page(String title, String subtitle) {
    this.title = title;
    this.subtitle = subtitle;
  }

  public void add(Block block) {
    if (!(block instanceof Table table && table.rows().isEmpty())) {
      blocks.add(block);
    }
  }

  public void heading(String text) {
    add(new Block.Heading(text));
  }

  public void paragraph(String text) {
    add(new Block.Paragraph(text));
  }

  /** Adds a table under a subheading, unless it has no rows. */
  public void table(String subheading, Table table) {
    if (!table.rows().isEmpty()) {
      add(new Block.Subheading(subheading));
      add(table);
    }
  }

  public String html() {
    return html(false);
  }

  /** Renders the page. A live page reloads its content from the server every few seconds. */
  public String html(boolean live) {
    StringWriter html = new StringWriter();
    TEMPLATE.execute(
        html,
        Map.of(
            "title", title,
            "subtitle", subtitle,
            "live", live,
            "style", STYLE,
            "script", SCRIPT,
            "scriptHash", sha256(SCRIPT),
            "blocks",
                blocks.stream()
                    .map(block -> Map.of(block.getClass().getSimpleName(), block))
                    .toList()));
    // Half of a surrogate pair in a user's text could not be written to a file.
    return new String(html.toString().getBytes(UTF_8), UTF_8);
  }

  /** Renders the page without its charts and collapsed tables. */
  public String markdown() {
    return MarkdownRenderer.of(title, subtitle, blocks);
  }

  private static String sha256(String text) {
    try {
      return Base64.getEncoder()
          .encodeToString(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Reads a resource. Line ends are normalised as a browser does, so that the script's hash
   * matches.
   */
  private static String resource(String name) {
    try (InputStream in = requireNonNull(Page.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8).replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
