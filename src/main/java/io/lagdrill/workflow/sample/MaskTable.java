package io.lagdrill.workflow.sample;

import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gives each string or number a random replacement of the same length and format. The original
 * cannot be derived from it, and the table is never saved. Equal values get the same replacement.
 * As far as their length allows, replacements differ from each other and from every original.
 */
final class MaskTable {
  private static final int MAX_DRAWS = 40;
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*+)(\\.\\d++)?([eE][+-]?\\d++)?");
  private static final Pattern HEX = Pattern.compile("(?=.*\\d)[-\\p{XDigit}]{16,}+");
  private static final Pattern DATE =
      Pattern.compile(
          "\\d{4}-\\d\\d-\\d\\d(?:[T"
              + " ]\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d++)?)?(Z|[+-]\\d\\d:?\\d\\d)?)?");
  private static final String LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

  private final Random random = new SecureRandom();
  private final Set<String> originals;
  private final Map<String, String> table = new HashMap<>();
  private final Set<String> used = new HashSet<>();
  private final byte[] randomBytes = new byte[4096];
  private int randomBytesUsed = randomBytes.length;

  /** Creates a table whose replacements avoid the given texts. */
  MaskTable(Set<String> originals) {
    this.originals = originals;
  }

  /** Returns the replacement for a text. Both are written as in JSON, without the quotes. */
  String of(String original) {
    return original.isEmpty() ? original : table.computeIfAbsent(original, this::choose);
  }

  private String choose(String original) {
    String fallback = null;
    for (int draw = 0; draw < MAX_DRAWS || fallback == null; draw++) {
      String drawn = draw(original, draw >= MAX_DRAWS / 2);
      if (!drawn.equals(original)) {
        if (!originals.contains(drawn) && used.add(drawn)) {
          return drawn;
        }
        fallback = fallback == null || !used.contains(drawn) ? drawn : fallback;
      }
    }
    used.add(fallback);
    return fallback;
  }

  /** Draws a replacement that fits the same column type: a date stays a date, and a UUID a UUID. */
  private String draw(String original, boolean anyFormat) {
    if (NUMBER.matcher(original).matches()) {
      return number(original);
    }
    Matcher date = DATE.matcher(original);
    if (date.matches()) {
      int end = date.start(1) < 0 ? original.length() : date.start(1);
      String drawn =
          "%04d-%02d-%02d%c%02d:%02d:%02d"
              .formatted(
                  2001 + nextInt(60),
                  1 + nextInt(12),
                  1 + nextInt(28),
                  end > 10 ? original.charAt(10) : ' ',
                  nextInt(24),
                  nextInt(60),
                  nextInt(60));
      return drawn.substring(0, Math.min(end, drawn.length()))
          + (end > drawn.length() ? text(original.substring(drawn.length(), end), false, 0) : "")
          + original.substring(end);
    }
    return text(original, anyFormat, HEX.matcher(original).matches() ? 6 : 26);
  }

  /** Draws a number. An integer still fits the narrowest type that the original fits. */
  private String number(String original) {
    char[] digits = original.toCharArray();
    int first = digits[0] == '-' ? 1 : 0;
    for (int at = first; at < digits.length && Character.toLowerCase(digits[at]) != 'e'; at++) {
      if (digits[at] != '.') {
        boolean leading =
            at == first && at + 1 < digits.length && Character.isDigit(digits[at + 1]);
        digits[at] = (char) (leading ? '1' + nextInt(9) : '0' + nextInt(10));
      }
    }
    String drawn = new String(digits);
    if (original.matches("-?\\d{5,19}")) {
      int bits = new BigInteger(original).bitLength();
      int limit = bits < Short.SIZE ? Short.SIZE : bits < Integer.SIZE ? Integer.SIZE : Long.SIZE;
      if (bits < limit && new BigInteger(drawn).bitLength() >= limit) {
        return number(original);
      }
    }
    return drawn;
  }

  private String text(String original, boolean anyFormat, int alphabet) {
    StringBuilder drawn = new StringBuilder(original.length());
    for (int at = 0; at < original.length(); ) {
      int letter = original.codePointAt(at);
      int length =
          letter != '\\' ? Character.charCount(letter) : original.charAt(at + 1) == 'u' ? 6 : 2;
      if (letter == '\\' && length == 6) {
        // This range is apart from the letters below, or two spellings could decode to one
        // replacement.
        drawn.append("\\u").append(Integer.toHexString(0x5600 + nextInt(2000)));
      } else if (letter >= 0x80) {
        drawn.appendCodePoint(
            letter < 0x800
                ? 0x430 + nextInt(32)
                : letter < 0x10000 ? 0x4e00 + nextInt(2000) : 0x1f600 + nextInt(64));
      } else if (anyFormat) {
        for (int i = 0; i < length; i++) {
          drawn.append(LETTERS.charAt(nextInt(LETTERS.length())));
        }
      } else if (Character.isLetterOrDigit(letter)) {
        drawn.append(
            (char)
                (letter <= '9'
                    ? '0' + nextInt(10)
                    : (letter <= 'Z' ? 'A' : 'a') + nextInt(alphabet)));
      } else {
        drawn.append(original, at, at + length);
      }
      at += length;
    }
    return drawn.toString();
  }

  /** A secure generator is slow for each call, so its bytes are fetched in bulk. */
  private int nextInt(int bound) {
    if (randomBytesUsed == randomBytes.length) {
      random.nextBytes(randomBytes);
      randomBytesUsed = 0;
    }
    randomBytesUsed += 2;
    return ((randomBytes[randomBytesUsed - 2] & 0xff) << 8
            | (randomBytes[randomBytesUsed - 1] & 0xff))
        % bound;
  }
}
