package io.lagdrill.core.unit;

/** The kind of quantity that a signal or a result measures. Values are kept in base units. */
public enum Dimension {
  COUNT,
  RATE,
  BYTES,
  BYTE_RATE,
  SECONDS,
  SHARE,
  /** This is for custom signals, whose unit lagdrill does not know. */
  NUMBER;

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
