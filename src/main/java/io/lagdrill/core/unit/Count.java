package io.lagdrill.core.unit;

import java.math.BigDecimal;
import java.util.Map;

/** A number of messages or rows. */
public record Count(long value) {
  static final Map<String, BigDecimal> UNITS =
      UnitParser.units("1 ", "1e3 k thousand", "1e6 m million", "1e9 g bn billion");

  /** Reads {@code 120M}, {@code 1.2e8}, {@code 120_000_000} or {@code 120,000,000}. */
  public static Count parse(String text) {
    UnitParser parser = new UnitParser(text, "a count", "24, 100k or 120M");
    BigDecimal count = parser.toBaseUnits(UNITS);
    if (count.stripTrailingZeros().scale() > 0) {
      throw parser.invalid("it is not whole");
    }
    return new Count(count.longValue());
  }

  /** Returns the exact text that {@link #parse} reads back. */
  public String text() {
    if (value == 0 || value % 1000 != 0) {
      return Long.toString(value);
    }
    return value % 1_000_000 == 0 ? value / 1_000_000 + "M" : value / 1000 + "k";
  }
}
