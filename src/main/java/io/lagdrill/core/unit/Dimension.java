package io.lagdrill.core.unit;

/** The kind of quantity that a signal or a result measures. Values are kept in base units. */
public enum Dimension {
  COUNT,
  RATE,
  BYTES,
  BYTE_RATE,
  SECONDS,
  SHARE,
  /** This is for the team's own signals that have no unit. */
  NUMBER;

  /** Returns the dimension that the unit of a typed value belongs to. A bare {@code m} has none. */
  public static Dimension ofTyped(String text) {
    String plain = UnitParser.plain(text);
    if (plain.contains("/")) {
      return plain.matches(".*(b|bytes?) ?/.*") ? BYTE_RATE : RATE;
    }
    if (plain.matches(".*(%|percent)")) {
      return SHARE;
    }
    if (plain.matches(".*(b|bytes?)")) {
      return BYTES;
    }
    return plain.matches(".*(s|sec|min|h|\\d ?d|[a-z]\\d+m)") ? SECONDS : NUMBER;
  }

  public String format(double value) {
    return switch (this) {
      case COUNT, NUMBER -> HumanFormat.count(value);
      case RATE -> HumanFormat.rate(value);
      case BYTES -> HumanFormat.bytes(value);
      case BYTE_RATE -> HumanFormat.bytes(value) + "/s";
      case SECONDS -> HumanFormat.seconds(value);
      case SHARE -> HumanFormat.share(value);
    };
  }
}
