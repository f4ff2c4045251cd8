package io.lagdrill.core.unit;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;

/** Parses and writes durations, and converts them to and from the seconds of a drill's clock. */
public final class Seconds {
  private static final Duration MAX_DURATION = Duration.ofDays(365);
  static final Map<String, BigDecimal> UNITS =
      UnitParser.units(
          "0.000001 us μs",
          "0.001 ms msec millis millisecond milliseconds",
          "1 s sec secs second seconds",
          "60 m min mins minute minutes",
          "3600 h hr hrs hour hours",
          "86400 d day days");

  private Seconds() {}

  /** Reads {@code 500ms}, {@code 90s} or {@code 1h30m}. */
  public static Duration parse(String text) {
    UnitParser parser = new UnitParser(text, "a duration", "500ms, 90s or 1h30m");
    BigDecimal seconds = BigDecimal.ZERO;
    BigDecimal previous = null;
    for (UnitParser.Term term : parser.terms()) {
      BigDecimal unit = parser.unit(term, UNITS);
      if (previous != null && unit.compareTo(previous) >= 0) {
        throw parser.invalid("its parts must go from the largest unit to the smallest");
      }
      previous = unit;
      seconds = seconds.add(term.number().multiply(unit));
    }
    if (seconds.doubleValue() > of(MAX_DURATION)) {
      throw parser.invalid("the limit is " + MAX_DURATION.toDays() + "d");
    }
    return Duration.ofNanos(seconds.movePointRight(9).longValue());
  }

  /** Returns the exact text that {@link #parse} reads back. */
  public static String text(Duration duration) {
    BigDecimal rest = BigDecimal.valueOf(duration.toNanos() % 60_000_000_000L, 9);
    String seconds =
        duration.toSeconds() == 0
            ? UnitParser.digits(rest.movePointRight(3)) + "ms"
            : UnitParser.digits(rest) + "s";
    String text =
        (duration.toHours() > 0 ? duration.toHours() + "h" : "")
            + (duration.toMinutesPart() > 0 ? duration.toMinutesPart() + "m" : "")
            + (rest.signum() > 0 ? seconds : "");
    return text.isEmpty() ? "0" : text;
  }

  public static double of(Duration duration) {
    return duration.toSeconds() + duration.toNanosPart() / 1e9;
  }

  public static Duration duration(double seconds) {
    return Duration.ofNanos(Math.round(seconds * 1e9));
  }
}
