package io.lagdrill.drill.message;

import java.util.Arrays;

/**
 * Picks among choices by their shares. It follows a golden-ratio sequence instead of drawing at
 * random, so that even a short run of picks is close to the mix.
 */
public final class WeightedPicker {
  private static final double GOLDEN = 0.6180339887498949;

  private final double[] bounds;
  private double position;

  public WeightedPicker(double[] shares, double start) {
    double total = Arrays.stream(shares).sum();
    bounds = new double[shares.length];
    double sum = 0;
    for (int i = 0; i < shares.length; i++) {
      sum += shares[i];
      bounds[i] = sum / total;
    }
    position = start;
  }

  public int next() {
    position += GOLDEN;
    if (position >= 1) {
      position--;
    }
    return at(position);
  }

  /** Returns the choice that a point from 0 to 1 falls on. */
  int at(double point) {
    int low = 0;
    int high = bounds.length - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (point < bounds[middle]) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
