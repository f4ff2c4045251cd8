package io.lagdrill.drill.file;

import io.lagdrill.drill.Template;
import io.lagdrill.drill.Template.Field;
import io.lagdrill.drill.Template.Part;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;

/** Reads a {@link Template}, or throws {@link IllegalArgumentException}. */
final class TemplateParser {
  private static final int MAX_LENGTH = 64 * 1024;

  private final List<Part> parts = new ArrayList<>();

  /** This is the template with a placeholder for each field, which must be valid JSON. */
  private final StringBuilder example = new StringBuilder();

  private final StringBuilder literal = new StringBuilder();
  private boolean inString;

  private TemplateParser() {}

  static Template parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "it is over 64KB; {{padding}} or samples make larger messages");
    }
    TemplateParser parser = new TemplateParser();
    Matcher field = TemplateFields.FIELD.matcher(text);
    int end = 0;
    while (field.find()) {
      parser.appendJson(text.substring(end, field.start()));
      parser.field(field.group(1).toLowerCase(Locale.ROOT), field.group(2).strip());
      end = field.end();
    }
    parser.appendJson(text.substring(end));
    parser.endLiteral();
    if (!TemplateJson.isValid(parser.example.toString())) {
      throw new IllegalArgumentException(
          "it is not JSON; check its quotes, commas and brackets, and that each field reads"
              + " {{NAME}}");
    }
    if (Collections.frequency(parser.parts, Field.PADDING) > 1) {
      throw new IllegalArgumentException("{{padding}} may appear once");
    }
    return new Template(text, List.copyOf(parser.parts));
  }

  /** Appends literal JSON without the whitespace between its tokens. */
  private void appendJson(String text) {
    example.append(text);
    for (int i = 0; i < text.length(); i++) {
      char letter = text.charAt(i);
      if (letter == '\\' && i + 1 < text.length()) {
        literal.append(letter).append(text.charAt(++i));
      } else if (inString || !Character.isWhitespace(letter)) {
        literal.append(letter);
        inString ^= letter == '"';
      }
    }
  }

  private void endLiteral() {
    if (!literal.isEmpty()) {
      parts.add(new Template.Literal(literal.toString()));
      literal.setLength(0);
    }
  }

  private void field(String name, String arguments) {
    Part part =
        TemplateFields.parse(
            name,
            arguments,
            TemplateFields.NAMES,
            option -> inString || TemplateJson.isLiteral(option) ? option : '"' + option + '"');
    // Text that stands outside a string gets its quotes here.
    boolean unquoted = name.matches("number|choice|sequence|millis");
    boolean quotedLater = !inString && (part == Field.KEY || part == Field.ID);
    String quote = inString || unquoted || quotedLater ? "" : "\"";
    literal.append(quote);
    endLiteral();
    parts.add(quotedLater ? new Template.Unquoted((Field) part) : part);
    literal.append(quote);
    // No placeholder can merge with its neighbours into a longer number or an escape.
    example.append(inString ? "_" : unquoted ? "null" : "\"\"");
  }
}
