package io.lagdrill.core.unit;

import java.math.BigDecimal;
import java.util.Map;

/** A fraction, where 1 is 100%. */
public record Share(double value) {
  private static final Map<String, BigDecimal> UNITS = UnitParser.units("0.01 % percent");

  /** Reads {@code 70%}. */
  public static Share parse(String text) {
    return new Share(new UnitParser(text, "a share", "70%").toBaseUnits(UNITS).doubleValue());
  }

  /** Returns the exact text that {@link #parse} reads back. */
  public String text() {
    return UnitParser.digits(BigDecimal.valueOf(value).movePointRight(2)) + "%";
  }
}
