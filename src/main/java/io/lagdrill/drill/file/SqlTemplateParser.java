package io.lagdrill.drill.file;

import io.lagdrill.drill.NamedStatement;
import io.lagdrill.drill.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;

/**
 * Reads a canary's statement as a {@link Template}, or throws {@link IllegalArgumentException}. A
 * field becomes a SQL literal, or a part of one if it stands inside quotes.
 */
public final class SqlTemplateParser {
  private static final List<String> FIELD_NAMES =
      List.of("sequence", "uuid", "time", "millis", "number", "choice", "text");

  private SqlTemplateParser() {}

  public static Template parse(String text) {
    List<Template.Part> parts = new ArrayList<>();
    Matcher field = TemplateFields.FIELD.matcher(text);
    StringBuilder example = new StringBuilder();
    int end = 0;
    while (field.find()) {
      example.append(text, end, field.start());
      parts.add(new Template.Literal(text.substring(end, field.start())));
      addField(parts, field, NamedStatement.endsInsideString(example.toString()));
      example.append('0');
      end = field.end();
    }
    parts.add(new Template.Literal(text.substring(end)));
    NamedStatement statement =
        NamedStatement.parse(example.append(text, end, text.length()).toString());
    if (!statement.parameters().isEmpty()) {
      throw new IllegalArgumentException(
          "a canary has no message to take :%s from; write a field such as {{number 1..500}}"
              .formatted(statement.parameters().getFirst()));
    }
    return new Template(text, List.copyOf(parts));
  }

  private static void addField(List<Template.Part> parts, Matcher field, boolean inString) {
    String name = field.group(1).toLowerCase(Locale.ROOT);
    Template.Part part =
        TemplateFields.parse(
            name,
            field.group(2).strip(),
            FIELD_NAMES,
            option -> inString ? escape(option) : literal(option));
    boolean quoted = !inString && name.matches("uuid|time|text");
    // The space keeps a minus sign from turning the one before it into a comment.
    parts.add(new Template.Literal(quoted ? "'" : inString ? "" : " "));
    parts.add(part);
    parts.add(new Template.Literal(quoted ? "'" : ""));
  }

  private static String literal(String option) {
    return TemplateJson.isLiteral(option) ? option : "'" + escape(option) + "'";
  }

  private static String escape(String text) {
    return text.replace("'", "''");
  }
}
