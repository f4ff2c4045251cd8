package io.lagdrill.core.unit;

import java.math.BigDecimal;

/**
 * A rate as a drill file gives it: messages a second, bytes a second, or a share of normal traffic.
 */
public record Rate(double value, Kind kind) {
  public static final Rate MAX = new Rate(Double.POSITIVE_INFINITY, Kind.MESSAGES);

  /** The unit of a rate's value. */
  public enum Kind {
    MESSAGES,
    BYTES,
    SHARE
  }

  /** Reads {@code 30k/s}, {@code 200MB/s}, {@code 60%} or {@code max}. */
  public static Rate parse(String text) {
    UnitParser parser = new UnitParser(text, "a rate", "30k/s, 200MB/s or max");
    String plain = parser.plain();
    if (plain.equals("max")) {
      return MAX;
    }
    if (plain.endsWith("%")) {
      return new Rate(Share.parse(text).value(), Kind.SHARE);
    }
    int slash = plain.indexOf('/');
    if (slash < 0) {
      if (parser.term().number().signum() != 0) {
        throw parser.invalid("it needs a unit of time");
      }
      return new Rate(0, Kind.MESSAGES);
    }
    BigDecimal seconds = Seconds.UNITS.get(plain.substring(slash + 1).strip());
    if (seconds == null) {
      throw parser.invalid("the slash must be followed by a unit of time");
    }
    UnitParser amount =
        parser.part(plain.substring(0, slash).replaceFirst("(msgs?|messages)\\s*$", ""));
    UnitParser.Term term = amount.term();
    boolean bytes = Bytes.UNITS.containsKey(term.unit());
    BigDecimal quantity = amount.toBaseUnits(bytes ? Bytes.UNITS : Count.UNITS);
    return new Rate(
        quantity.doubleValue() / seconds.doubleValue(), bytes ? Kind.BYTES : Kind.MESSAGES);
  }

  /** Returns the text that {@link #parse} reads back. */
  public String text() {
    if (Double.isInfinite(value)) {
      return "max";
    }
    boolean whole = value == Math.rint(value);
    String digits = UnitParser.digits(BigDecimal.valueOf(value));
    return switch (kind) {
      case MESSAGES -> (whole ? new Count((long) value).text() : digits) + "/s";
      case BYTES -> (whole ? new Bytes((long) value).text() : digits + "B") + "/s";
      case SHARE -> new Share(value).text();
    };
  }

  /** Converts the rate to messages a second, which is infinite for {@code max}. */
  public double perSecond(double normalPerSecond, double meanBytes) {
    return switch (kind) {
      case MESSAGES -> value;
      case BYTES -> value / meanBytes;
      case SHARE -> value == 0 ? 0 : value * normalPerSecond;
    };
  }
}
