package io.lagdrill.load;

import java.util.Arrays;

/**
 * Picks among choices by their shares. It walks a golden-ratio sequence instead of drawing at
 * random, so that every stretch of picks, however short, is close to the mix.
 */
final class Blend {
  private static final double GOLDEN = 0.6180339887498949;

  private final double[] bounds;
  private double position;

  Blend(double[] shares, double start) {
    double total = Arrays.stream(shares).sum();
    bounds = new double[shares.length];
    double sum = 0;
    for (int i = 0; i < shares.length; i++) {
      sum += shares[i];
      bounds[i] = sum / total;
    }
    position = start;
  }

  int next() {
    position += GOLDEN;
    if (position >= 1) {
      position--;
    }
    int low = 0;
    int high = bounds.length - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (position < bounds[middle]) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
