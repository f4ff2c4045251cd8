package io.lagdrill.unit;

/** A speed as the drill file gives it. */
public record Rate(double value, Kind kind) {
  public static final Rate MAX = new Rate(Double.POSITIVE_INFINITY, Kind.MESSAGES);

  /** What the value counts each second. A share is one of normal traffic. */
  public enum Kind {
    MESSAGES,
    BYTES,
    SHARE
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
