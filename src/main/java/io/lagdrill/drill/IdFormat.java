package io.lagdrill.drill;

import io.lagdrill.core.unit.UnitParser;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a key, an id or a reference is spelled.
 *
 * @param width the least digits of a number, or the exact digits of a hexadecimal text
 */
public record IdFormat(String prefix, Kind kind, int width, String suffix) {
  public static final IdFormat NUMBER = new IdFormat("", Kind.NUMBER, 0, "");
  public static final IdFormat UUID = new IdFormat("", Kind.UUID, 0, "");
  public static final int MIN_HEX_DIGITS = 16;
  public static final int MAX_WIDTH = 128;

  private static final String PLAIN_TEXT = "[^\"\\\\{}\\p{Cc}\\p{Cs}]{0,200}";
  private static final Pattern TEXT =
      Pattern.compile(
          "("
              + PLAIN_TEXT
              + ")\\{\\{\\s*(number|uuid|hex)\\s*(\\d{0,3})\\s*}}("
              + PLAIN_TEXT
              + ")");

  /** What stands between the prefix and the suffix. Only {@code NUMBER} is not a text. */
  public enum Kind {
    NUMBER,
    DIGITS,
    UUID,
    HEX
  }

  /** Reads a format, or throws {@link IllegalArgumentException}. */
  public static IdFormat parse(String text) {
    String word = UnitParser.plain(text);
    if (word.equals("number") || word.equals("uuid")) {
      return word.equals("number") ? NUMBER : UUID;
    }
    Matcher parts = TEXT.matcher(text);
    if (parts.matches()) {
      int width = parts.group(3).isEmpty() ? 0 : Integer.parseInt(parts.group(3));
      Kind kind =
          switch (parts.group(2)) {
            case "number" -> Kind.DIGITS;
            case "uuid" -> Kind.UUID;
            default -> Kind.HEX;
          };
      if (width <= (kind == Kind.UUID ? 0 : MAX_WIDTH)
          && (kind != Kind.HEX || width >= MIN_HEX_DIGITS)) {
        return new IdFormat(parts.group(1), kind, width, parts.group(4));
      }
    }
    throw new IllegalArgumentException(
        "it takes number, uuid, or a text in quotes with one of {{number}}, {{number DIGITS}},"
            + " {{uuid}} and {{hex 16}} to {{hex 128}}, such as \"cust-{{number}}\"");
  }

  /** Returns whether a text can be a prefix or a suffix. */
  public static boolean isPlain(String text) {
    return text.matches(PLAIN_TEXT) && !text.contains("$");
  }

  public String text() {
    String digits = width == 0 ? "" : " " + width;
    return switch (kind) {
      case NUMBER -> "number";
      case DIGITS -> prefix + "{{number" + digits + "}}" + suffix;
      case UUID -> equals(UUID) ? "uuid" : prefix + "{{uuid}}" + suffix;
      case HEX -> prefix + "{{hex" + digits + "}}" + suffix;
    };
  }

  /** Returns the most bytes that a value takes if no number is larger than the given one. */
  public int maxBytes(long largest) {
    int middle =
        kind == Kind.UUID
            ? 36
            : kind == Kind.HEX ? width : Math.max(width, Long.toString(largest).length());
    return middle + (prefix + suffix).getBytes(StandardCharsets.UTF_8).length;
  }
}
