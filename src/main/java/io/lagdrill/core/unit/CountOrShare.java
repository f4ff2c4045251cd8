package io.lagdrill.core.unit;

/** An absolute count, or a share of a total that is known only later. */
public record CountOrShare(double value, boolean share) {
  public static CountOrShare parse(String text) {
    return UnitParser.plain(text).endsWith("%")
        ? new CountOrShare(Share.parse(text).value(), true)
        : new CountOrShare((double) Count.parse(text).value(), false);
  }

  /** Returns the text that {@link #parse} reads back. */
  public String text() {
    return share ? new Share(value).text() : new Count(Math.round(value)).text();
  }

  public double of(double whole) {
    return share ? value * whole : value;
  }
}
