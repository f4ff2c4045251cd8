package io.lagdrill.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.UUID;

/**
 * A topic's {@code template}: JSON with fields that are generated for each message.
 *
 * @param text as it was typed
 * @param parts which make valid JSON, one after another
 */
public record Template(String text, List<Part> parts) {
  private static final int UUID_BYTES = 36;
  private static final int TIME_BYTES = 24;
  private static final int MILLIS_BYTES = 13;
  private static final int USUAL_COUNTER_BYTES = 8;
  private static final int LONGEST_COUNTER_BYTES = 19;

  /** A stretch of a message. */
  public sealed interface Part {}

  /** The same in every message. */
  public record Literal(String json) implements Part {}

  /** A field that takes no arguments. */
  public enum Field implements Part {
    SEQUENCE,
    UUID,
    TIME,
    MILLIS,
    KEY,
    PADDING
  }

  /** A number between two bounds, which count units of its last decimal place. */
  public record Range(long least, long most, int decimals) implements Part {}

  /** Words, with a length in bytes between two bounds. */
  public record Words(int least, int most) implements Part {}

  /** One of some pieces of JSON, by their weights. */
  public record Choice(List<String> options, List<Double> weights) implements Part {}

  public boolean has(Field field) {
    return parts.contains(field);
  }

  /** The most that a message takes without its padding. */
  public int longestBytes() {
    return (int)
        Math.min(Integer.MAX_VALUE / 2, parts.stream().mapToLong(part -> bytes(part, true)).sum());
  }

  /** The sizes that result when padding fills messages up to a mix; without padding, its own. */
  public SizeMix sizes(SizeMix padded) {
    int usual =
        (int) Math.min(longestBytes(), parts.stream().mapToLong(part -> bytes(part, false)).sum());
    List<SizeMix.Entry> entries = new ArrayList<>();
    if (has(Field.PADDING)) {
      padded
          .entries()
          .forEach(
              entry ->
                  entries.add(new SizeMix.Entry(Math.max(usual, entry.bytes()), entry.share())));
    } else {
      entries.add(new SizeMix.Entry(usual, 1));
    }
    entries.add(new SizeMix.Entry(longestBytes(), 0));
    return new SizeMix(entries);
  }

  private static long bytes(Part part, boolean longest) {
    if (part instanceof Literal literal) {
      return literal.json.getBytes(UTF_8).length;
    }
    if (part instanceof Words words) {
      return longest ? words.most : (words.least + words.most) / 2;
    }
    if (part instanceof Range range) {
      int digits =
          Math.max(Long.toString(range.least).length(), Long.toString(range.most).length());
      return range.decimals == 0 ? digits : Math.max(digits, range.decimals + 2) + 1;
    }
    if (part instanceof Choice choice) {
      IntSummaryStatistics lengths =
          choice.options.stream()
              .mapToInt(option -> option.getBytes(UTF_8).length)
              .summaryStatistics();
      return longest ? lengths.getMax() : Math.round(lengths.getAverage());
    }
    return switch ((Field) part) {
      case SEQUENCE, KEY -> longest ? LONGEST_COUNTER_BYTES : USUAL_COUNTER_BYTES;
      case UUID -> UUID_BYTES;
      case TIME -> TIME_BYTES;
      case MILLIS -> MILLIS_BYTES;
      case PADDING -> 0;
    };
  }
}
