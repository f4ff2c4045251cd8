package io.lagdrill.drill.file;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.TextTemplate;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the fields, such as <code>{{number 1..500}}</code>, of a topic's template or a canary's
 * statement. A mistake is an {@link IllegalArgumentException}.
 */
final class TemplateFields {
  /** The first group is a field's name, and the second is its arguments. */
  static final Pattern FIELD = Pattern.compile("\\{\\{\\s*+(\\w++)([^{}]*+)}}");

  static final List<String> NAMES =
      List.of(
          "sequence", "uuid", "time", "millis", "number", "choice", "text", "key", "id", "padding");

  private static final int MAX_DIGITS = 18;
  private static final Pattern WEIGHTED = Pattern.compile("(?s)(.*)=\\s*+([\\d.]++)\\s*+%?");

  private TemplateFields() {}

  /**
   * Reads one field.
   *
   * @param known the names of the fields that may be used
   * @param literal writes an option of a choice in the syntax of the text around it
   */
  static Template.Part parse(
      String name, String arguments, List<String> known, UnaryOperator<String> literal) {
    if (!known.contains(name)) {
      throw new IllegalArgumentException(SpellingSuggester.unknown("field", name, known));
    }
    Template.Part part =
        switch (name) {
          case "number" -> range(arguments);
          case "text" -> words(arguments);
          case "choice" -> choice(arguments, literal);
          default -> Template.Field.valueOf(name.toUpperCase(Locale.ROOT));
        };
    if (part instanceof Template.Field && !arguments.isEmpty()) {
      throw new IllegalArgumentException("{{" + name + "}} takes no arguments");
    }
    return part;
  }

  /** Reads a text whose fields are written without quotes, such as a header's value. */
  static TextTemplate text(String text) {
    List<String> known = NAMES.stream().filter(name -> !name.equals("padding")).toList();
    List<Template.Part> parts = new ArrayList<>();
    Matcher field = FIELD.matcher(text);
    int end = 0;
    while (field.find()) {
      parts.add(new Template.Literal(text.substring(end, field.start())));
      parts.add(
          parse(
              field.group(1).toLowerCase(Locale.ROOT),
              field.group(2).strip(),
              known,
              UnaryOperator.identity()));
      end = field.end();
    }
    parts.add(new Template.Literal(text.substring(end)));
    return new TextTemplate(text, List.copyOf(parts));
  }

  private static Template.Part range(String arguments) {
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

  private static Template.Part words(String arguments) {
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

  private static Template.Part choice(String arguments, UnaryOperator<String> literal) {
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
      options.add(literal.apply(option));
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
