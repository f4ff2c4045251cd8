package io.lagdrill.core.unit;

/** A number given outright, or as a share of a whole that is known later. */
public record CountOrShare(double value, boolean share) {
  /** Reads a count or a share. */
  public static CountOrShare parse(String text) {
    return UnitParser.plain(text).endsWith("%")
        ? new CountOrShare(Share.parse(text).value(), true)
        : new CountOrShare((double) Count.parse(text).value(), false);
  }

  /** The text that {@link #parse} reads back. */
  public String text() {
    return share ? new Share(value).text() : new Count(Math.round(value)).text();
  }

  public double of(double whole) {
    return share ? value * whole : value;
  }
}
