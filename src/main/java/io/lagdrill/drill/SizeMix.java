package io.lagdrill.drill;

import java.util.List;

/** Sizes of values and their shares by message count, which add up to 1. */
public record SizeMix(List<Entry> entries) {
  /** One size of the mix. */
  public record Entry(int bytes, double share) {}

  public double meanBytes() {
    return entries.stream().mapToDouble(entry -> entry.bytes * entry.share).sum();
  }

  public int largestBytes() {
    return entries.stream().mapToInt(Entry::bytes).max().orElse(0);
  }
}
