package io.lagdrill.drill.value;

import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a field spells a point in time. */
public sealed interface TimeStyle {

  /** Writes a time, given in microseconds since the epoch, without quotes. */
  void write(ByteSink out, long micros);

  /** A time that was read from a field. */
  record Parsed(long micros, TimeStyle style) {
    private static final long DAY_MICROS = 86_400_000_000L;

    /**
     * Returns how long after a send time this lies. A date counts whole days from the day of
     * sending.
     */
    public long offsetFrom(long sentMicros) {
      boolean date = style instanceof Iso iso && iso.separator == 0;
      return micros - sentMicros + (date ? Math.floorMod(sentMicros, DAY_MICROS) : 0);
    }
  }

  /** A count of days, seconds or smaller units since the epoch. */
  record Epoch(ChronoUnit unit) implements TimeStyle {
    public static final Epoch MILLIS = new Epoch(ChronoUnit.MILLIS);

    public long count(long micros) {
      return unit == ChronoUnit.NANOS
          ? micros * 1000
          : Math.floorDiv(micros, unit.getDuration().toNanos() / 1000);
    }

    @Override
    public void write(ByteSink out, long micros) {
      out.decimal(count(micros), 0);
    }
  }

  /**
   * A date, or a date and a time, in ISO 8601.
   *
   * @param separator what stands before the time of day, or 0 for a date alone
   * @param decimals the digits after the seconds
   * @param zone the offset as it is spelled, which may be empty
   */
  record Iso(char separator, int decimals, String zone, int offsetSeconds) implements TimeStyle {
    public static final Iso UTC_MILLIS = new Iso('T', 3, "Z", 0);

    private static final Pattern PATTERN =
        Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:([T"
                + " ])(\\d\\d:\\d\\d(?::\\d\\d(?:\\.(\\d{1,9}))?)?)(Z|[+-]\\d\\d(?::?\\d\\d)?)?)?");

    @Override
    public void write(ByteSink out, long micros) {
      LocalDateTime time =
          LocalDateTime.ofEpochSecond(
              Math.floorDiv(micros, 1_000_000) + offsetSeconds, 0, ZoneOffset.UTC);
      out.digits(time.getYear(), 4);
      twoDigits(out, '-', time.getMonthValue());
      twoDigits(out, '-', time.getDayOfMonth());
      if (separator == 0) {
        return;
      }
      twoDigits(out, separator, time.getHour());
      twoDigits(out, ':', time.getMinute());
      twoDigits(out, ':', time.getSecond());
      if (decimals > 0) {
        out.put('.');
        out.digits(
            Math.floorMod(micros, 1_000_000) * 1000L / Math.powExact(10L, 9 - decimals), decimals);
      }
      for (int i = 0; i < zone.length(); i++) {
        out.put(zone.charAt(i));
      }
    }

    private static void twoDigits(ByteSink out, char before, int number) {
      out.put(before);
      out.digits(number, 2);
    }
  }

  /** Returns a time as a constant leaf in this style. */
  default Value valueOf(long micros) {
    ByteSink out = new ByteSink();
    write(out, micros);
    String text = new String(out.takeFrom(0), StandardCharsets.UTF_8);
    return this instanceof Epoch ? new Value.Numeric(text) : new Value.Text(text);
  }

  /**
   * Reads a leaf as a time. A whole number counts in the unit that puts it between the years 2001
   * and 2286, which its digits tell.
   */
  static Optional<Parsed> parse(Value leaf) {
    return switch (leaf) {
      case Value.Text(String text) -> parseIso(text);
      case Value.Numeric(String digits)
          when digits.length() >= 10
              && digits.length() % 3 == 1
              && digits.matches("\\d{10,16}|[1-8]\\d{18}") -> {
        ChronoUnit unit =
            List.of(ChronoUnit.SECONDS, ChronoUnit.MILLIS, ChronoUnit.MICROS, ChronoUnit.NANOS)
                .get((digits.length() - 10) / 3);
        yield Optional.of(
            new Parsed(TimeUnit.of(unit).toMicros(Long.parseLong(digits)), new Epoch(unit)));
      }
      default -> Optional.empty();
    };
  }

  private static Optional<Parsed> parseIso(String text) {
    if (text.length() < 10 || text.charAt(4) != '-') {
      return Optional.empty();
    }
    Matcher parts = Iso.PATTERN.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    try {
      String zone = Objects.requireNonNullElse(parts.group(5), "");
      ZoneOffset offset = zone.isEmpty() ? ZoneOffset.UTC : ZoneOffset.of(zone);
      Instant time =
          LocalDate.parse(parts.group(1))
              .atTime(parts.group(3) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(3)))
              .toInstant(offset);
      return Optional.of(
          new Parsed(
              time.getEpochSecond() * 1_000_000 + time.getLong(ChronoField.MICRO_OF_SECOND),
              new Iso(
                  parts.group(2) == null ? 0 : parts.group(2).charAt(0),
                  parts.group(4) == null ? 0 : parts.group(4).length(),
                  zone,
                  offset.getTotalSeconds())));
    } catch (DateTimeException notADate) {
      return Optional.empty();
    }
  }
}
