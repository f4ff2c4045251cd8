package io.lagdrill.core.unit;

import java.math.BigDecimal;

/** A speed as the drill file gives it. */
public record Rate(double value, Kind kind) {
  public static final Rate MAX = new Rate(Double.POSITIVE_INFINITY, Kind.MESSAGES);

  /** What the value counts each second. A share is one of normal traffic. */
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
        throw parser.wrong("it needs a unit of time");
      }
      return new Rate(0, Kind.MESSAGES);
    }
    BigDecimal seconds = Seconds.UNITS.get(plain.substring(slash + 1).strip());
    if (seconds == null) {
      throw parser.wrong("what follows the slash is no unit of time");
    }
    UnitParser amount =
        parser.part(plain.substring(0, slash).replaceFirst("(msgs?|messages)\\s*$", ""));
    UnitParser.Term term = amount.term();
    boolean bytes = Bytes.UNITS.containsKey(term.unit());
    BigDecimal each = amount.times(bytes ? Bytes.UNITS : Count.UNITS);
    return new Rate(each.doubleValue() / seconds.doubleValue(), bytes ? Kind.BYTES : Kind.MESSAGES);
  }

  /** The text that {@link #parse} reads back. */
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

  /** Messages a second, infinite for {@code max}. */
  public double perSecond(double normalPerSecond, double meanBytes) {
    return switch (kind) {
      case MESSAGES -> value;
      case BYTES -> value / meanBytes;
      case SHARE -> value == 0 ? 0 : value * normalPerSecond;
    };
  }
}
