package io.lagdrill.drill;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A SQL statement whose parameters have names, such as {@code :customer.id}.
 *
 * @param sql the statement with JDBC's placeholders
 * @param parameters the name behind each placeholder, in order
 */
public record NamedStatement(String sql, List<String> parameters) {
  /** These parameters come from the Kafka record itself, and not from a field of its value. */
  public static final List<String> RECORD_PARAMETERS =
      List.of("key", "value", "topic", "partition", "offset", "timestamp");

  private static final String DML_KEYWORD = "\\s*(?:insert|update|merge|delete)\\b";

  /** This matches a statement that changes rows, after any WITH queries that only read. */
  private static final Pattern COUNTS_ROWS =
      Pattern.compile("(?is)(?:with\\b(?!.*\\(" + DML_KEYWORD + ").*\\))?" + DML_KEYWORD);

  /** Quoted text, comments and casts come first, so that nothing inside them is a parameter. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)(?<!\\w)[eE]'(?:[^'\\\\]++|\\\\.|'')*+'|'[^']*+'|\"[^\"]*+\""
              + "|(?<!\\w)\\$(?<tag>(?:\\p{L}\\w*+)?)\\$.*?\\$\\k<tag>\\$|::"
              + "|(?<comment>--[^\\n]*+|/\\*.*?\\*/)"
              + "|:(?<name>[\\p{L}_][\\p{L}\\p{N}_]*+(?:\\.[\\p{L}\\p{N}_]++)*+)|(?<mark>[?;])");

  private static final Pattern ALLOWED_START =
      Pattern.compile("(?i)\\s*(?:insert|update|merge|delete|with|call|select)\\b");

  /**
   * Reads a statement.
   *
   * @throws IllegalArgumentException unless it is one statement that can share a transaction
   */
  public static NamedStatement parse(String text) {
    List<String> parameters = new ArrayList<>();
    StringBuilder sql = new StringBuilder();
    Matcher token = TOKEN.matcher(text);
    int end = -1;
    while (token.find()) {
      String replacement = token.group();
      if (token.group("name") != null) {
        parameters.add(token.group("name"));
        replacement = "?";
      } else if (token.group("comment") != null || ";".equals(token.group("mark"))) {
        replacement = " ";
      } else if (token.group("mark") != null) {
        replacement = "??";
      }
      token.appendReplacement(sql, Matcher.quoteReplacement(replacement));
      end = end < 0 && ";".equals(token.group("mark")) ? sql.length() : end;
    }
    token.appendTail(sql);
    if (!ALLOWED_START.matcher(sql).lookingAt() || (end >= 0 && !sql.substring(end).isBlank())) {
      throw new IllegalArgumentException(
          "a statement takes one INSERT, UPDATE, MERGE, DELETE, WITH, CALL or SELECT; lagdrill"
              + " commits it, and WITH can write several tables");
    }
    return new NamedStatement(sql.toString().strip(), List.copyOf(parameters));
  }

  /** Returns whether the start of a statement has opened a string and not closed it. */
  public static boolean endsInsideString(String start) {
    return TOKEN.matcher(start).replaceAll("").contains("'");
  }

  /**
   * Returns whether the update count from Postgres includes every row that the statement changed.
   */
  public boolean countsRows() {
    return COUNTS_ROWS.matcher(sql).lookingAt();
  }

  /**
   * Returns the path of a parameter's field in a JSON value. It is empty for a parameter that comes
   * from the record itself.
   */
  public static List<String> fieldOf(String parameter) {
    return RECORD_PARAMETERS.contains(parameter)
        ? List.of()
        : List.of(parameter.replaceFirst("^value\\.", "").split("\\.", -1));
  }
}
