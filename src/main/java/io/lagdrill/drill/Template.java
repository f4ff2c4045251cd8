package io.lagdrill.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;

/**
 * A topic's {@code template}, which is JSON with fields that are generated for each message.
 *
 * @param text the template as it was typed
 * @param parts the pieces that make valid JSON when they are joined
 */
public record Template(String text, List<Part> parts) {
  private static final int UUID_BYTES = 36;
  private static final int TIME_BYTES = 24;
  private static final int MILLIS_BYTES = 13;
  private static final int TYPICAL_COUNTER_BYTES = 8;
  private static final int MAX_COUNTER_BYTES = 19;

  /** One piece of a message. */
  public sealed interface Part {}

  /** JSON text that is the same in every message. */
  public record Literal(String json) implements Part {}

  /** A field that takes no arguments. */
  public enum Field implements Part {
    SEQUENCE,
    UUID,
    TIME,
    MILLIS,
    KEY,
    ID,
    PADDING
  }

  /** A key or an id that stands outside a string. It gets quotes unless it is a number. */
  public record Unquoted(Field field) implements Part {}

  /** A random number between two bounds, which are in units of its last decimal place. */
  public record Range(long min, long max, int decimals) implements Part {}

  /** Random words whose length in bytes is between two bounds. */
  public record Words(int min, int max) implements Part {}

  /** A weighted random choice among pieces of JSON. */
  public record Choice(List<String> options, List<Double> weights) implements Part {}

  public boolean has(Field field) {
    return parts.contains(field) || parts.contains(new Unquoted(field));
  }

  /** Returns the maximum size of a message without its padding. */
  public int maxBytes() {
    return (int)
        Math.min(Integer.MAX_VALUE / 2, parts.stream().mapToLong(part -> bytes(part, true)).sum());
  }

  /**
   * Returns the sizes of the messages once they are padded up to a mix. A template without padding
   * ignores the mix.
   */
  public SizeMix sizes(SizeMix padded) {
    int typical =
        (int) Math.min(maxBytes(), parts.stream().mapToLong(part -> bytes(part, false)).sum());
    List<SizeMix.Entry> entries = new ArrayList<>();
    if (has(Field.PADDING)) {
      padded
          .entries()
          .forEach(entry ->
              entries.add(new SizeMix.Entry(Math.max(typical, entry.bytes()), entry.share())));
    } else {
      entries.add(new SizeMix.Entry(typical, 1));
    }
    entries.add(new SizeMix.Entry(maxBytes(), 0));
    return new SizeMix(entries);
  }

  private static long bytes(Part part, boolean longest) {
    return switch (part) {
      case Literal literal -> literal.json.getBytes(UTF_8).length;
      case Unquoted unquoted -> bytes(unquoted.field, longest) + 2;
      case Words words -> longest ? words.max : (words.min + words.max) / 2;
      case Range range -> {
        int digits = Math.max(Long.toString(range.min).length(), Long.toString(range.max).length());
        yield range.decimals == 0 ? digits : Math.max(digits, range.decimals + 2) + 1;
      }
      case Choice choice -> {
        IntSummaryStatistics lengths =
            choice.options.stream()
                .mapToInt(option -> option.getBytes(UTF_8).length)
                .summaryStatistics();
        yield longest ? lengths.getMax() : Math.round(lengths.getAverage());
      }
      case Field.SEQUENCE, Field.KEY -> longest ? MAX_COUNTER_BYTES : TYPICAL_COUNTER_BYTES;
      case Field.UUID, Field.ID -> UUID_BYTES;
      case Field.TIME -> TIME_BYTES;
      case Field.MILLIS -> MILLIS_BYTES;
      case Field.PADDING -> 0;
    };
  }
}
