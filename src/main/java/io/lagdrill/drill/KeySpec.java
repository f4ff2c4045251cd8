package io.lagdrill.drill;

import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.Share;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A topic's {@code keys}, or one of its {@code references}. Without {@code zipf} or {@code hot},
 * all values are equally likely.
 */
public record KeySpec(
    @Setting(min = "1", max = "1G", value = "Distinct values. Left out, as many as `range` holds.")
        @Nullable Count count,
    @Setting(
            min = "0.01",
            max = "10",
            value = "Skews them by Zipf's law with this exponent; 1 is typical.")
        @Nullable Double zipf,
    @Setting(max = "100%", value = "The share of messages that one hot value gets.")
        @Nullable Share hot,
    @Setting("`number`, `uuid`, or a text such as `\"cust-{{number}}\"`.")
        @Nullable IdFormat format,
    @Setting("The numbers to use, such as those of a table's rows. Left out, 1 to `count`.")
        @Nullable NumberRange range) {

  /** Keys with neither a format nor a range are {@code key-0}, {@code key-1} and so on. */
  private static final IdFormat PLAIN_KEYS = new IdFormat("key-", IdFormat.Kind.DIGITS, 0, "");

  public long distinct() {
    return count != null ? count.value() : range != null ? range.size() : 1;
  }

  public NumberRange numbers() {
    return range != null ? range : new NumberRange(1, distinct());
  }

  /**
   * Returns the number with a rank, where 0 is the most frequent. The ranks spread over the range.
   */
  public long numberOf(long rank) {
    NumberRange numbers = numbers();
    return numbers.low() + rank % numbers.size() * Math.max(1, numbers.size() / distinct());
  }

  /** Returns the same with another format and range. */
  public KeySpec with(@Nullable IdFormat newFormat, @Nullable NumberRange newRange) {
    return new KeySpec(count, zipf, hot, newFormat, newRange);
  }

  /** Returns the same with the defaults of a topic's keys filled in. */
  public KeySpec asKeys() {
    if (format != null) {
      return this;
    }
    return range != null
        ? with(IdFormat.NUMBER, range)
        : with(PLAIN_KEYS, new NumberRange(0, distinct() - 1));
  }

  /** Returns the most bytes that a key takes as text. */
  public int maxKeyBytes() {
    KeySpec keys = asKeys();
    return Objects.requireNonNull(keys.format).maxBytes(keys.numbers().high());
  }
}
