package io.lagdrill.drill;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A distribution of value sizes. The shares are by message count and add up to 1. */
public record SizeMix(List<Entry> entries) {
  /** One size of the mix. */
  public record Entry(int bytes, double share) {}

  /**
   * Summarises measured sizes. Those within a factor of two become one entry at their mean, and the
   * largest is kept exactly.
   */
  public static SizeMix of(int[] sizes) {
    int largest = Arrays.stream(sizes).max().orElseThrow();
    Map<Integer, IntSummaryStatistics> bands = new TreeMap<>();
    for (int size : sizes) {
      int band = size == largest ? Integer.SIZE : Integer.SIZE - Integer.numberOfLeadingZeros(size);
      bands.computeIfAbsent(band, first -> new IntSummaryStatistics()).accept(size);
    }
    // The shares are millionths that add up exactly, so a recorded drill reads back the same.
    List<Entry> entries = new ArrayList<>();
    long counted = 0;
    long assigned = 0;
    for (IntSummaryStatistics band : bands.values()) {
      counted += band.getCount();
      long upTo = entries.size() + 1 + (1_000_000L - bands.size()) * counted / sizes.length;
      entries.add(new Entry((int) Math.round(band.getAverage()), (upTo - assigned) / 1e6));
      assigned = upTo;
    }
    return new SizeMix(List.copyOf(entries));
  }

  public double meanBytes() {
    return entries.stream().mapToDouble(entry -> entry.bytes * entry.share).sum();
  }

  public int largestBytes() {
    return entries.stream().mapToInt(Entry::bytes).max().orElse(0);
  }
}
