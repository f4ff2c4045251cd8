package io.lagdrill.unit;

/** A number given outright, or as a share of a whole that is known later. */
public record Amount(double value, boolean share) {
  /** Reads a count or a share. */
  public static Amount parse(String text) {
    return Typed.plain(text).endsWith("%")
        ? new Amount(Share.parse(text).value(), true)
        : new Amount((double) Count.parse(text).value(), false);
  }

  /** The text that {@link #parse} reads back. */
  public String text() {
    return share ? new Share(value).text() : new Count(Math.round(value)).text();
  }

  public double of(double whole) {
    return share ? value * whole : value;
  }
}
