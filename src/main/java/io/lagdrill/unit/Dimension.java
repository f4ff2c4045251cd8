package io.lagdrill.unit;

/** What a signal or a result measures. Values are kept in base units. */
public enum Dimension {
  COUNT,
  RATE,
  BYTES,
  BYTE_RATE,
  SECONDS,
  SHARE,
  /** A signal of the team's own, whose unit lagdrill does not know. */
  NUMBER;

  public String format(double value) {
    return switch (this) {
      case COUNT, NUMBER -> Human.count(value);
      case RATE -> Human.rate(value);
      case BYTES -> Human.bytes(value);
      case BYTE_RATE -> Human.bytes(value) + "/s";
      case SECONDS -> Human.seconds(value);
      case SHARE -> Human.share(value);
    };
  }
}
