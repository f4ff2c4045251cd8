package io.lagdrill.core.unit;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses typed text as numbers with units. Letter case, spaces, the script of the digits and
 * thousands separators make no difference. Ambiguous text is refused.
 */
public final class UnitParser {
  private static final int MAX_LENGTH = 100;
  private static final BigDecimal MAX_VALUE = new BigDecimal("1e18");
  private static final Pattern TERM =
      Pattern.compile(
          "\\G\\+?([1-9]\\d{0,2}(?:[, '’]\\d{3})++(?!\\d)|\\d++(?:_\\d++)*+|(?=\\.\\d))"
              + "(\\.\\d++)?(e[+-]?\\d{1,2}(?!\\d))? *+([\\p{L}%]*+) *+");

  /**
   * A number and the unit after it, which may be empty. The point is ambiguous in {@code 15.000},
   * where it could be a thousands separator.
   */
  record Term(BigDecimal number, String unit, boolean ambiguousPoint) {}

  private final String text;
  private final String plain;
  private final String what;
  private final String examples;

  UnitParser(String text, String what, String examples) {
    this(text, plain(text), what, examples);
    if (text.length() > MAX_LENGTH) {
      throw invalid("it is too long");
    }
  }

  private UnitParser(String text, String plain, String what, String examples) {
    this.text = text;
    this.plain = plain;
    this.what = what;
    this.examples = examples;
  }

  /**
   * Normalises text to lower case, ASCII digits and single spaces, without invisible characters.
   */
  public static String plain(String text) {
    StringBuilder plain = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char letter = text.charAt(i);
      int type = Character.getType(letter);
      if (Character.isDigit(letter)) {
        plain.append(Character.digit(letter, 10));
      } else if (type == Character.OTHER_NUMBER) {
        // Normalising would turn ten squared into 102.
        plain.append('?');
      } else if (type != Character.FORMAT) {
        plain.append(letter == '−' ? '-' : letter);
      }
    }
    return Normalizer.normalize(plain, Normalizer.Form.NFKC)
        .toLowerCase(Locale.ROOT)
        .replaceAll("\\s+", " ")
        .strip();
  }

  /**
   * Quotes a user's text for a message. It is shortened, and its control characters are replaced.
   */
  public static String quote(String text) {
    String shown = text.length() > 60 ? text.substring(0, 60) + "…" : text;
    return '"' + shown.replaceAll("[\\p{Cc}\\p{Cf}]", "?") + '"';
  }

  /** Reads a number that has no unit, such as {@code 2.5} or {@code 10k}. */
  public static double number(String text) {
    return new UnitParser(text, "a number", "3 or 2.5").toBaseUnits(Count.UNITS).doubleValue();
  }

  /** Writes every digit of a number, in a form that is not ambiguous when it is read back. */
  public static String digits(BigDecimal number) {
    String digits = number.stripTrailingZeros().toPlainString();
    return digits.matches("[1-9]\\d{0,2}\\.\\d{3}") ? digits + "0" : digits;
  }

  /** Builds a table of units. Each row is a factor followed by the words for it. */
  static Map<String, BigDecimal> units(String... rows) {
    Map<String, BigDecimal> units = new HashMap<>();
    for (String row : rows) {
      String[] words = row.split(" ", -1);
      for (int i = 1; i < words.length; i++) {
        units.put(words[i], new BigDecimal(words[0]));
      }
    }
    return units;
  }

  String plain() {
    return plain;
  }

  UnitParser part(String part) {
    return new UnitParser(text, part.strip(), what, examples);
  }

  List<Term> terms() {
    List<Term> terms = new ArrayList<>();
    Matcher term = TERM.matcher(plain);
    int end = 0;
    while (term.find()) {
      String fraction = requireNonNullElse(term.group(2), "");
      String exponent = requireNonNullElse(term.group(3), "");
      terms.add(
          new Term(
              new BigDecimal(term.group(1).replaceAll("\\D", "") + fraction + exponent),
              term.group(4),
              (term.group(1) + fraction + exponent).matches("[1-9]\\d{0,2}\\.\\d{3}")));
      end = term.end();
    }
    if (terms.isEmpty() || end < plain.length()) {
      throw invalid(whyUnreadable());
    }
    return terms;
  }

  private String whyUnreadable() {
    if (plain.startsWith("-")) {
      return "it cannot be negative";
    }
    if (plain.matches("[\\d:]+:\\d+")) {
      return "a colon could mean hours:minutes or minutes:seconds";
    }
    return plain.matches(".*\\d,\\d.*")
        ? "a comma only separates thousands, and decimals take a point"
        : "";
  }

  Term term() {
    List<Term> terms = terms();
    if (terms.size() > 1) {
      throw invalid("");
    }
    return terms.getFirst();
  }

  BigDecimal unit(Term term, Map<String, BigDecimal> units) {
    BigDecimal unit = units.get(term.unit);
    if (unit != null) {
      return unit;
    }
    if (term.unit.isEmpty() && term.number.signum() == 0) {
      return BigDecimal.ZERO;
    }
    throw invalid(term.unit.isEmpty() ? "it needs a unit" : "its unit is unknown");
  }

  /** Returns the value of the text's only term in base units. */
  BigDecimal toBaseUnits(Map<String, BigDecimal> units) {
    Term term = term();
    BigDecimal unit = unit(term, units);
    if (term.ambiguousPoint && unit.compareTo(BigDecimal.ONE) == 0) {
      throw invalid("its point could separate thousands or decimals");
    }
    BigDecimal value = term.number.multiply(unit);
    if (value.compareTo(MAX_VALUE) > 0) {
      throw invalid("it is too large");
    }
    return value;
  }

  IllegalArgumentException invalid(String why) {
    return new IllegalArgumentException(
        "%s is not %s%s; write it like %s"
            .formatted(quote(text), what, why.isEmpty() ? "" : ": " + why, examples));
  }
}
