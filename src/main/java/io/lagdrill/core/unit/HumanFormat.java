package io.lagdrill.core.unit;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Locale;

/** Formats figures for people to read, usually to three significant digits. */
public final class HumanFormat {
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private HumanFormat() {}

  public static String count(double count) {
    return scaled(count, 1000, "", "k", "M", "G", "T");
  }

  /** Formats a count with every digit, as an audit needs. */
  public static String exact(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  public static String bytes(double bytes) {
    return scaled(bytes, 1024, "B", "KB", "MB", "GB", "TB", "PB");
  }

  public static String rate(double perSecond) {
    return Double.isInfinite(perSecond) ? "max" : count(perSecond) + "/s";
  }

  public static String share(double share) {
    return digits(share * 100) + "%";
  }

  /** Formats a share to the nearest whole percent. */
  public static String percent(double share) {
    return Math.round(share * 100) + "%";
  }

  /** Formats a count with its noun, such as "1 broker" or "3 brokers". */
  public static String countOf(long count, String noun) {
    return exact(count) + " " + noun + (count == 1 ? "" : "s");
  }

  public static String duration(Duration duration) {
    return seconds(Seconds.of(duration));
  }

  /** Formats a time to the nearest second. */
  public static String wholeSeconds(double seconds) {
    return seconds(Math.rint(seconds));
  }

  public static String seconds(double seconds) {
    if (Double.isInfinite(seconds)) {
      return "for ever";
    }
    if (seconds != 0 && Math.abs(seconds) < 0.9995) {
      return digits(seconds * 1000) + "ms";
    }
    if (seconds < 59.95) {
      return digits(seconds) + "s";
    }
    long whole = Math.round(seconds);
    if (whole < 3600) {
      return whole / 60 + "m" + (whole % 60 == 0 ? "" : whole % 60 + "s");
    }
    long minutes = Math.round(seconds / 60);
    return minutes / 60 + "h" + (minutes % 60 == 0 ? "" : minutes % 60 + "m");
  }

  private static String scaled(double value, int base, String... suffixes) {
    double scaled = value;
    int step = 0;
    while (Math.abs(scaled) >= base - 0.5 && step < suffixes.length - 1) {
      scaled /= base;
      step++;
    }
    return digits(scaled) + suffixes[step];
  }

  private static String digits(double value) {
    return Double.isFinite(value)
        ? BigDecimal.valueOf(value).round(THREE_DIGITS).stripTrailingZeros().toPlainString()
        : "unlimited";
  }
}
