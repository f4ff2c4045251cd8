package io.lagdrill.drill.file;

import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.Template.Field;
import io.lagdrill.drill.Template.Part;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a {@link Template}, or throws {@link IllegalArgumentException}. */
final class TemplateParser {
  private static final int MAX_LENGTH = 64 * 1024;

  private static final int MAX_DIGITS = 18;
  private static final Pattern FIELD = Pattern.compile("\\{\\{\\s*+(\\w++)([^{}]*+)}}");
  private static final Pattern WEIGHTED = Pattern.compile("(?s)(.*)=\\s*+([\\d.]++)\\s*+%?");
  private static final List<String> FIELD_NAMES =
      List.of("sequence", "uuid", "time", "millis", "number", "choice", "text", "key", "padding");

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
    Matcher field = FIELD.matcher(text);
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
    if (!FIELD_NAMES.contains(name)) {
      throw new IllegalArgumentException(SpellingSuggester.unknown("field", name, FIELD_NAMES));
    }
    Part part =
        switch (name) {
          case "number" -> range(arguments);
          case "text" -> words(arguments);
          case "choice" -> choice(arguments);
          default -> Field.valueOf(name.toUpperCase(Locale.ROOT));
        };
    if (part instanceof Field && !arguments.isEmpty()) {
      throw new IllegalArgumentException("{{" + name + "}} takes no arguments");
    }
    // Text that stands outside a string gets its quotes here.
    boolean unquoted = name.matches("number|choice|sequence|millis");
    String quote = inString || unquoted ? "" : "\"";
    literal.append(quote);
    endLiteral();
    parts.add(part);
    literal.append(quote);
    // No placeholder can merge with its neighbours into a longer number or an escape.
    example.append(inString ? "_" : unquoted ? "null" : "\"\"");
  }

  private static Part range(String arguments) {
    String[] bounds = arguments.split("\\s*\\.\\.\\s*", -1);
    if (bounds.length == 2
        && Arrays.stream(bounds).allMatch(bound -> bound.matches("-?\\d{1,18}(\\.\\d{1,9})?"))) {
      BigDecimal min = new BigDecimal(bounds[0]);
      BigDecimal max = new BigDecimal(bounds[1]);
      int decimals = Math.max(min.scale(), max.scale());
      if (min.compareTo(max) <= 0
          && min.abs().max(max.abs()).setScale(decimals).precision() <= MAX_DIGITS) {
        return new Template.Range(
            min.movePointRight(decimals).longValue(),
            max.movePointRight(decimals).longValue(),
            decimals);
      }
    }
    throw new IllegalArgumentException(
        "write a number as {{number 1..500}} or {{number 0.00..99.99}}, with up to 18 digits");
  }

  private static Part words(String arguments) {
    if (arguments.matches("\\d{1,5}(\\s*\\.\\.\\s*\\d{1,5})?")) {
      String[] bounds = arguments.split("\\D+", -1);
      Template.Words words =
          new Template.Words(
              Integer.parseInt(bounds[0]), Integer.parseInt(bounds[bounds.length - 1]));
      if (words.min() <= words.max()) {
        return words;
      }
    }
    throw new IllegalArgumentException(
        "write text as {{text 40}} or {{text 10..200}}, in bytes up to 99999");
  }

  private Part choice(String arguments) {
    List<String> options = new ArrayList<>();
    List<Double> weights = new ArrayList<>();
    for (String typed : arguments.split(",", -1)) {
      Matcher weighted = WEIGHTED.matcher(typed.strip());
      String option = (weighted.matches() ? weighted.group(1) : typed).strip();
      if (weighted.matches()) {
        weights.add(UnitParser.number(weighted.group(2)));
      }
      if (option.matches("(?s).*[\"\\\\\\x00-\\x1f].*")) {
        throw new IllegalArgumentException(
            "a choice is written without quotes or backslashes, on one line");
      }
      options.add(inString || TemplateJson.isLiteral(option) ? option : '"' + option + '"');
    }
    if (weights.isEmpty()) {
      weights.addAll(Collections.nCopies(options.size(), 1.0));
    }
    if (arguments.isEmpty() || weights.size() != options.size() || Collections.max(weights) == 0) {
      throw new IllegalArgumentException(
          "write a choice as {{choice web, shop}}, or with a weight on each as {{choice paid=80,"
              + " open=20}}");
    }
    return new Template.Choice(List.copyOf(options), List.copyOf(weights));
  }
}
