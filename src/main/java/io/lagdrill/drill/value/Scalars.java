package io.lagdrill.drill.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Converts a leaf to the type that its place in a schema takes, or throws {@link FormatException}.
 * A generated leaf is checked by its bounds, so no message can fail later.
 */
public final class Scalars {
  public static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private static final int MAX_DIGITS = 1000;

  private Scalars() {}

  public static boolean isUuid(String text) {
    return UUID_TEXT.matcher(text).matches();
  }

  /** Refuses a text with a lone surrogate, which Java would encode as a question mark. */
  public static String requireUnicode(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
        throw new FormatException("a text holds a lone surrogate, which is not valid Unicode");
      }
    }
    return text;
  }

  public static boolean flag(Value leaf) {
    if (leaf != Value.Word.TRUE && leaf != Value.Word.FALSE) {
      throw FormatException.misfit("true or false", leaf);
    }
    return leaf == Value.Word.TRUE;
  }

  /** Converts a leaf to a whole number of so many bits. An unsigned one of 64 bits wraps around. */
  public static ToLongFunction<MessageState> integer(Value leaf, int bits, boolean signed) {
    Predicate<BigInteger> fits =
        number ->
            signed ? number.bitLength() < bits : number.signum() >= 0 && number.bitLength() <= bits;
    if (leaf instanceof Value.GeneratedNumber generated && generated.decimals() == 0) {
      if (fits.test(BigInteger.valueOf(generated.min()))
          && fits.test(BigInteger.valueOf(generated.max()))) {
        return generated.units();
      }
      Value narrower = generated.narrower();
      if (narrower != null) {
        return integer(narrower, bits, signed);
      }
    } else if (leaf instanceof Value.GeneratedTime time) {
      TimeStyle.Epoch epoch =
          time.style() instanceof TimeStyle.Epoch own ? own : TimeStyle.Epoch.MILLIS;
      if (bits == Long.SIZE || epoch.unit() == ChronoUnit.SECONDS) {
        return message -> epoch.count(time.micros(message));
      }
    } else {
      BigDecimal number = constant(leaf);
      if (number != null
          && number.stripTrailingZeros().scale() <= 0
          && fits.test(number.toBigInteger())) {
        long value = number.longValue();
        return _ -> value;
      }
    }
    throw FormatException.misfit(
        "%s whole number of %d bits".formatted(signed ? "a" : "an unsigned", bits), leaf);
  }

  /** Writes a leaf as a little-endian floating-point number of 4 or 8 bytes. */
  public static ValueWriter ieee754(Value leaf, int bytes) {
    ToDoubleFunction<MessageState> number = floatingPoint(leaf);
    return ValueWriter.ofLeaf(
        leaf,
        message -> {
          double value = number.applyAsDouble(message);
          message.out.littleEndian(
              bytes == Float.BYTES
                  ? Float.floatToIntBits((float) value)
                  : Double.doubleToLongBits(value),
              bytes);
        });
  }

  private static ToDoubleFunction<MessageState> floatingPoint(Value leaf) {
    if (leaf instanceof Value.GeneratedNumber generated) {
      double scale = Math.pow(10, generated.decimals());
      ToLongFunction<MessageState> units = generated.units();
      return message -> units.applyAsLong(message) / scale;
    }
    if (leaf instanceof Value.GeneratedTime time && time.style() instanceof TimeStyle.Epoch epoch) {
      return message -> (double) epoch.count(time.micros(message));
    }
    String text = leaf.asText();
    if (text == null || (constant(leaf) == null && !text.matches("NaN|-?Infinity"))) {
      throw FormatException.misfit("a number", leaf);
    }
    double value = Double.parseDouble(text);
    return _ -> value;
  }

  /** Converts a leaf to a decimal number, in units of its last decimal place. */
  public static Function<MessageState, BigInteger> decimal(Value leaf, int precision, int scale) {
    Predicate<BigDecimal> fits =
        number ->
            number.stripTrailingZeros().scale() <= scale
                && number.setScale(scale).precision() <= precision;
    if (leaf instanceof Value.GeneratedNumber generated) {
      if (generated.decimals() <= scale
          && fits.test(BigDecimal.valueOf(generated.min(), generated.decimals()))
          && fits.test(BigDecimal.valueOf(generated.max(), generated.decimals()))) {
        BigInteger factor = BigInteger.TEN.pow(scale - generated.decimals());
        return message ->
            BigInteger.valueOf(generated.units().applyAsLong(message)).multiply(factor);
      }
    } else {
      BigDecimal number = constant(leaf);
      if (number != null && fits.test(number)) {
        BigInteger units = number.setScale(scale).unscaledValue();
        return _ -> units;
      }
    }
    throw FormatException.misfit(
        "a decimal of %d digits, %d of them after the point".formatted(precision, scale), leaf);
  }

  /** Converts a leaf to a count of units since the epoch. A number is taken as that count. */
  public static ToLongFunction<MessageState> time(Value leaf, ChronoUnit unit) {
    TimeStyle.Epoch epoch = new TimeStyle.Epoch(unit);
    return switch (leaf) {
      case Value.GeneratedTime time when unit == ChronoUnit.MILLIS && time.offsetMicros() == 0 ->
          message -> message.dueMillis;
      case Value.GeneratedTime time -> message -> epoch.count(time.micros(message));
      case Value.Numeric _, Value.GeneratedNumber _ ->
          integer(leaf, unit == ChronoUnit.DAYS ? Integer.SIZE : Long.SIZE, true);
      default -> {
        long count =
            epoch.count(
                TimeStyle.parse(leaf)
                    .orElseThrow(() ->
                        FormatException.misfit(
                            "{{time}}, or a time such as 2027-03-06T22:00:00Z", leaf))
                    .micros());
        yield _ -> count;
      }
    };
  }

  /**
   * Converts a leaf to UTF-8 text. A constant number is no text, so that a union tells the two
   * apart.
   */
  public static ValueWriter text(Value leaf) {
    return switch (leaf) {
      case Value.Text(String text) -> ValueWriter.utf8(text);
      case Value.Symbol(String text) -> ValueWriter.utf8(text);
      case Value.GeneratedText generated -> generated.writer();
      case Value.GeneratedNumber number ->
          message -> message.out.decimal(number.units().applyAsLong(message), number.decimals());
      case Value.GeneratedTime time ->
          message -> time.style().write(message.out, time.micros(message));
      case Value.GeneratedChoice choice -> ValueWriter.choosing(choice, Scalars::text);
      default -> throw FormatException.misfit("a text", leaf);
    };
  }

  /**
   * Converts a leaf to bytes. A constant text is read as Base64, and a generated one is its own
   * bytes.
   */
  public static ValueWriter bytes(Value leaf) {
    try {
      return switch (leaf) {
        case Value.Binary(byte[] bytes) -> new ValueWriter.Constant(bytes);
        case Value.Text(String text) -> new ValueWriter.Constant(Base64.getDecoder().decode(text));
        case Value.GeneratedText generated -> generated.writer();
        default -> throw FormatException.misfit("bytes in Base64", leaf);
      };
    } catch (IllegalArgumentException notBase64) {
      throw FormatException.misfit("bytes in Base64", leaf);
    }
  }

  /** Returns the position of a leaf among the symbols of an enum. */
  public static int symbol(Value leaf, List<String> symbols) {
    int index =
        leaf instanceof Value.Text || leaf instanceof Value.Symbol
            ? symbols.indexOf(leaf.asText())
            : -1;
    if (index < 0) {
      throw FormatException.misfit(
          "one of " + StringUtils.abbreviate(String.join(", ", symbols), 200), leaf);
    }
    return index;
  }

  /** Reads a number, which may stand in quotes as Protobuf's JSON has its long ones. */
  private static @Nullable BigDecimal constant(Value leaf) {
    String text =
        leaf instanceof Value.Numeric || leaf instanceof Value.Text ? leaf.asText() : null;
    try {
      BigDecimal number = text == null || text.length() > MAX_DIGITS ? null : new BigDecimal(text);
      return number == null || Math.abs((long) number.scale()) > MAX_DIGITS ? null : number;
    } catch (NumberFormatException notANumber) {
      return null;
    }
  }
}
