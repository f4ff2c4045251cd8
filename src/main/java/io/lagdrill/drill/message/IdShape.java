package io.lagdrill.drill.message;

import io.lagdrill.drill.IdFormat;
import io.lagdrill.drill.NumberRange;
import io.lagdrill.drill.value.MessageState;
import io.lagdrill.drill.value.Scalars;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueWriter;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * What fresh ids of one field look like.
 *
 * @param narrow whether their numbers must fit 32 bits
 */
public record IdShape(IdFormat format, boolean narrow) {
  private static final Pattern LAST_DIGITS = Pattern.compile("(?s)(.*?)(\\d++)(\\D*+)");
  private static final Pattern OPAQUE = Pattern.compile("(?s)(.*?)(\\p{Alnum}{16,}+)");

  /**
   * An odd factor makes a bijection of the lowest 56 bits, which hold every number of an {@link
   * IdSpace}.
   */
  private static final long ODD = 0x9E3779B97F4A7C15L;

  private static final int UNIQUE_HEX_DIGITS = 14;

  public static boolean canBeId(Value leaf) {
    return leaf instanceof Value.Text
        || (leaf instanceof Value.Numeric(String digits) && digits.matches("-?\\d{1,30}"));
  }

  /** Returns a shape like that of some texts or whole numbers, which are all of one field. */
  public static IdShape like(List<Value> examples) {
    String text = Objects.requireNonNullElse(examples.getFirst().asText(), "");
    if (examples.stream()
        .allMatch(example -> String.valueOf(example.asText()).matches("-?\\d{1,30}"))) {
      return new IdShape(
          examples.getFirst() instanceof Value.Numeric
              ? IdFormat.NUMBER
              : new IdFormat(
                  "", IdFormat.Kind.DIGITS, text.startsWith("0") ? text.length() : 0, ""),
          examples.stream()
              .allMatch(example ->
                  new BigInteger(Objects.requireNonNull(example.asText())).bitLength()
                      < Integer.SIZE));
    }
    Matcher uuid = Scalars.UUID_TEXT.matcher(text);
    if (uuid.find()) {
      return text(
          text.substring(0, uuid.start()),
          IdFormat.Kind.UUID,
          0,
          text.substring(uuid.end()),
          false);
    }
    Matcher opaque = OPAQUE.matcher(StringUtils.right(text, 2 * IdFormat.MAX_WIDTH));
    if (opaque.matches()) {
      return text(
          opaque.group(1),
          IdFormat.Kind.HEX,
          Math.min(IdFormat.MAX_WIDTH, opaque.group(2).length()),
          "",
          false);
    }
    Matcher digits = LAST_DIGITS.matcher(StringUtils.left(text, 2 * IdFormat.MAX_WIDTH));
    return digits.matches()
        ? text(
            digits.group(1),
            IdFormat.Kind.DIGITS,
            0,
            digits.group(3),
            digits.group(2).length() <= 10)
        : text(text, IdFormat.Kind.DIGITS, 0, "", true);
  }

  private static IdShape text(
      String prefix, IdFormat.Kind kind, int width, String suffix, boolean narrow) {
    return new IdShape(
        new IdFormat(
            IdFormat.isPlain(prefix) ? prefix : "",
            kind,
            width,
            IdFormat.isPlain(suffix) ? suffix : ""),
        narrow);
  }

  NumberRange numbers() {
    return narrow ? IdSpace.NARROW : IdSpace.WIDE;
  }

  /** Returns a leaf that draws a new id each time that it is written. */
  Value fresh(IdSpace ids, String field) {
    LongSupplier numbers = ids.numbers(field, narrow);
    return spell(format, _ -> numbers.getAsLong(), numbers());
  }

  /** Returns a leaf that spells a number in a format. Different numbers give different values. */
  static Value spell(IdFormat format, ToLongFunction<MessageState> number, NumberRange range) {
    int width = format.width();
    ValueWriter middle =
        switch (format.kind()) {
          case NUMBER, DIGITS -> message -> message.out.digits(number.applyAsLong(message), width);
          case UUID ->
              message -> {
                long low = number.applyAsLong(message) * ODD;
                message.out.uuid(scramble(low), low);
              };
          case HEX ->
              message -> {
                long low = number.applyAsLong(message) * ODD;
                long filler = low;
                for (int left = width - UNIQUE_HEX_DIGITS; left > 0; left -= 16) {
                  filler = scramble(filler);
                  message.out.hex(filler, Math.min(16, left));
                }
                message.out.hex(low, UNIQUE_HEX_DIGITS);
              };
        };
    return format.kind() == IdFormat.Kind.NUMBER
        ? Value.GeneratedNumber.whole(number, range.low(), range.high())
        : new Value.GeneratedText(
            ValueWriter.join(
                ValueWriter.utf8(format.prefix()), middle, ValueWriter.utf8(format.suffix())),
            spellsUuids(format, range));
  }

  /** A team can number its UUIDs, as in {@code 00000000-0000-4000-8000-{{number 12}}}. */
  private static boolean spellsUuids(IdFormat format, NumberRange range) {
    return format.equals(IdFormat.UUID)
        || (format.kind() == IdFormat.Kind.DIGITS
            && Long.toString(range.high()).length() <= format.width()
            && Scalars.isUuid(format.prefix() + "0".repeat(format.width()) + format.suffix()));
  }

  /** Spreads every bit of a number over all 64. */
  public static long scramble(long bits) {
    long mixed = (bits ^ (bits >>> 31)) * ODD + 1;
    mixed = (mixed ^ (mixed >>> 29)) * ODD;
    return mixed ^ (mixed >>> 32);
  }
}
