package io.lagdrill.drill.file;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.CountOrShare;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.core.unit.Share;
import io.lagdrill.core.unit.SignalUnit;
import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.ColdStart;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.IdFormat;
import io.lagdrill.drill.NumberRange;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.TextTemplate;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A type of value that is written as one piece of text. It knows how to parse, write, compare and
 * scale such a value.
 */
enum ScalarType {
  TEXT("text", "text", String.class),
  SECRET("secret", "text", Secret.class),
  PATH("path", "file", Path.class),
  FLAG("true or false", "false", boolean.class),
  INTEGER("count", "1", int.class, Integer.class),
  LONG("count", "1", long.class),
  NUMBER("number", "1", double.class, Double.class),
  COUNT("count", "100k", Count.class),
  SIZE("size", "1GB", Bytes.class),
  DURATION("duration", "30s", Duration.class),
  RATE("rate", "10k/s", Rate.class),
  SHARE("share", "50%", Share.class),
  AMOUNT("count or share", "10%", CountOrShare.class),
  TIME("time", "2027-03-06T22:00Z", Instant.class),
  UNIT("unit", "ms", SignalUnit.class),
  RANGE("range", "1..1000", NumberRange.class),
  ID_FORMAT("word or text", "number", IdFormat.class),
  TEXT_TEMPLATE("text", "text", TextTemplate.class),
  /** {@link DrillBinder} and {@link DrillSerializer} handle a map by group themselves. */
  CONSUMERS("word, rate or map", "paused", Phase.ConsumersByGroup.class),
  /**
   * A command is a list, which {@link DrillBinder} and {@link DrillSerializer} handle themselves.
   */
  COLD("word or list", "false", ColdStart.class);

  final String label;

  /** This valid value is also the placeholder for one that could not be read. */
  final String example;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<Class<?>> types;

  ScalarType(String label, String example, Class<?>... types) {
    this.label = label;
    this.example = example;
    this.types = List.of(types);
  }

  static @Nullable ScalarType of(Type type) {
    for (ScalarType scalar : values()) {
      if (scalar.types.contains(SettingKey.raw(type))) {
        return scalar;
      }
    }
    return null;
  }

  /** Parses text, or throws {@link IllegalArgumentException} with a message for the user. */
  Object parse(String text) {
    return switch (this) {
      case TEXT -> text;
      case SECRET -> new Secret(text);
      case PATH -> path(text);
      case FLAG -> flag(text);
      case INTEGER -> integer(text);
      case LONG -> Count.parse(text).value();
      case NUMBER -> UnitParser.number(text);
      case COUNT -> Count.parse(text);
      case SIZE -> Bytes.parse(text);
      case DURATION -> Seconds.parse(text);
      case RATE -> Rate.parse(text);
      case SHARE -> Share.parse(text);
      case AMOUNT -> CountOrShare.parse(text);
      case TIME -> time(text);
      case UNIT -> SignalUnit.parse(text);
      case RANGE -> NumberRange.parse(text);
      case ID_FORMAT -> IdFormat.parse(text);
      case TEXT_TEMPLATE -> TemplateFields.text(text);
      case CONSUMERS -> Phase.ConsumersByGroup.all(consumers(text));
      case COLD -> cold(text);
    };
  }

  String text(Object value) {
    return switch (this) {
      case TEXT, PATH, FLAG, INTEGER, LONG, TIME -> value.toString();
      case SECRET -> ((Secret) value).reveal();
      case NUMBER -> UnitParser.digits(BigDecimal.valueOf((Double) value));
      case COUNT -> ((Count) value).text();
      case SIZE -> ((Bytes) value).text();
      case DURATION -> Seconds.text((Duration) value);
      case RATE -> ((Rate) value).text();
      case SHARE -> ((Share) value).text();
      case AMOUNT -> ((CountOrShare) value).text();
      case COLD -> {
        ColdStart.Mode mode = ((ColdStart) value).mode();
        yield mode == ColdStart.Mode.AUTO
            ? word(mode)
            : Boolean.toString(mode == ColdStart.Mode.ON);
      }
      case UNIT -> ((SignalUnit) value).text();
      case RANGE -> ((NumberRange) value).text();
      case ID_FORMAT -> ((IdFormat) value).text();
      case TEXT_TEMPLATE -> ((TextTemplate) value).text();
      case CONSUMERS -> {
        Phase.Consumers consumers = ((Phase.ConsumersByGroup) value).others();
        yield consumers.rate().equals(Rate.MAX)
            ? word(consumers.activity())
            : consumers.rate().text();
      }
    };
  }

  /** Returns the number that is compared with {@link Setting#min} and {@link Setting#max}. */
  double magnitude(Object value) {
    return switch (this) {
      case COUNT -> (double) ((Count) value).value();
      case SIZE -> (double) ((Bytes) value).value();
      case DURATION -> Seconds.of((Duration) value);
      case SHARE -> ((Share) value).value();
      default -> ((Number) value).doubleValue();
    };
  }

  /** Multiplies a value for {@code --scale}. A value above zero stays above zero. */
  Object scale(Object value, double factor) {
    return switch (this) {
      case LONG -> multiply((Long) value, factor, 1e18);
      case COUNT -> new Count(multiply(((Count) value).value(), factor, 1e18));
      case DURATION ->
          Duration.ofMillis(multiply(((Duration) value).toMillis(), factor, 365 * 86_400e3));
      case AMOUNT -> {
        CountOrShare amount = (CountOrShare) value;
        yield amount.share()
            ? amount
            : new CountOrShare((double) multiply((long) amount.value(), factor, 1e18), false);
      }
      default -> throw new IllegalStateException("a " + label + " does not scale");
    };
  }

  private static long multiply(long value, double factor, double max) {
    return value == 0 ? 0 : Math.max(1, Math.round(Math.min(max, value * factor)));
  }

  static String word(Object constant) {
    return ((Enum<?>) constant).name().toLowerCase(Locale.ROOT);
  }

  static List<String> words(Class<?> choices) {
    return Arrays.stream(choices.getEnumConstants()).map(ScalarType::word).toList();
  }

  static <T> T choice(Class<T> choices, String what, String text) {
    List<String> words = words(choices);
    int index = words.indexOf(UnitParser.plain(text).replaceAll("[- ]", "_"));
    if (index < 0) {
      throw new IllegalArgumentException(SpellingSuggester.unknown(what, text, words));
    }
    return choices.getEnumConstants()[index];
  }

  private static Path path(String text) {
    try {
      return Path.of(
          text.startsWith("~/") ? System.getProperty("user.home") + text.substring(1) : text);
    } catch (InvalidPathException e) {
      throw new IllegalArgumentException(
          UnitParser.quote(text) + " is not a path: " + e.getReason(), e);
    }
  }

  private static boolean flag(String text) {
    return switch (UnitParser.plain(text)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default ->
          throw new IllegalArgumentException(UnitParser.quote(text) + " is neither true nor false");
    };
  }

  private static int integer(String text) {
    long value = Count.parse(text).value();
    if (value > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(UnitParser.quote(text) + " is too large");
    }
    return (int) value;
  }

  private static Instant time(String text) {
    String iso =
        UnitParser.plain(text)
            .toUpperCase(Locale.ROOT)
            .replaceFirst("^(\\d{4}-\\d\\d-\\d\\d) ", "$1T")
            .replace(" ", "")
            .replaceFirst("(UTC|GMT)$", "Z")
            .replaceFirst("([+-]\\d\\d)(\\d\\d)$", "$1:$2");
    try {
      return OffsetDateTime.parse(iso).toInstant();
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          UnitParser.quote(text)
              + " is not a time with its offset; write it like 2027-03-06T22:00+01:00, or with Z"
              + " for UTC",
          e);
    }
  }

  private static Phase.Consumers consumers(String text) {
    String plain = UnitParser.plain(text);
    if (!plain.equals("max") && plain.matches("\\p{L}+")) {
      return new Phase.Consumers(choice(ConsumerActivity.class, "value", text), Rate.MAX);
    }
    Rate rate = Rate.parse(text);
    return rate.value() == 0
        ? Phase.Consumers.PAUSED
        : new Phase.Consumers(ConsumerActivity.RUNNING, rate);
  }

  private static ColdStart cold(String text) {
    if (UnitParser.plain(text).equals(word(ColdStart.Mode.AUTO))) {
      return new ColdStart(ColdStart.Mode.AUTO, List.of());
    }
    try {
      return flag(text) ? new ColdStart(ColdStart.Mode.ON, List.of()) : ColdStart.OFF;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "it takes true, false, auto, or a command as a list, such as [./drop-caches.sh, prod]; no"
              + " shell splits it",
          e);
    }
  }
}
