package io.lagdrill.core.unit;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;

/** A size in bytes. As in Kafka's tools, a KB is 1024 bytes. */
public record Bytes(long value) {
  public static final long KB = 1024;
  public static final long MB = 1024 * KB;
  public static final long GB = 1024 * MB;
  static final Map<String, BigDecimal> UNITS =
      UnitParser.units(
          "1 b byte bytes",
          KB + " kb kib",
          MB + " mb mib",
          GB + " gb gib",
          GB * KB + " tb tib",
          GB * MB + " pb pib");

  /** Reads {@code 100B}, {@code 1.5KB} or {@code 2MiB}, to the nearest byte. */
  public static Bytes parse(String text) {
    BigDecimal bytes = new UnitParser(text, "a size", "100B, 1KB or 2MB").toBaseUnits(UNITS);
    return new Bytes(bytes.setScale(0, RoundingMode.HALF_UP).longValue());
  }

  /** Returns the exact text that {@link #parse} reads back. */
  public String text() {
    int step = value == 0 ? 0 : Math.min(4, Long.numberOfTrailingZeros(value) / 10);
    return (value >> (10 * step)) + List.of("B", "KB", "MB", "GB", "TB").get(step);
  }
}
