package io.lagdrill.drill;

import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.UnitParser;

/** The whole numbers from one bound to another, both included. */
public record NumberRange(long low, long high) {
  /** Reads {@code LOW..HIGH}, or throws {@link IllegalArgumentException}. */
  public static NumberRange parse(String text) {
    String[] bounds = text.split("\\.\\.", -1);
    if (bounds.length == 2) {
      NumberRange range = new NumberRange(bound(bounds[0].strip()), bound(bounds[1].strip()));
      if (range.low <= range.high) {
        return range;
      }
    }
    throw new IllegalArgumentException(
        UnitParser.quote(text)
            + " is not a range; write it like 1..20000, with the lower bound first");
  }

  private static long bound(String text) {
    return text.matches("\\d{1,18}") ? Long.parseLong(text) : Count.parse(text).value();
  }

  public long size() {
    return high - low + 1;
  }

  public String text() {
    return low + ".." + high;
  }
}
