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
 * Gives each string or number a stand-in of the same length and look, drawn at random: nothing can
 * be worked back from it, and the table dies with the process. Equal ones get the same stand-in,
 * and as far as their length leaves room, no stand-in is another's or one of the originals.
 */
final class MaskTable {
  private static final int DRAWS = 40;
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
  private final byte[] noise = new byte[4096];
  private int spent = noise.length;

  /** {@code originals} are all the texts that no stand-in should be. */
  MaskTable(Set<String> originals) {
    this.originals = originals;
  }

  /** Takes and gives text as it stands in JSON, without quotes. */
  String of(String original) {
    return original.isEmpty() ? original : table.computeIfAbsent(original, this::choose);
  }

  private String choose(String original) {
    String fallback = null;
    for (int draw = 0; draw < DRAWS || fallback == null; draw++) {
      String drawn = draw(original, draw >= DRAWS / 2);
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

  /** What keeps its look can be stored as the original can: a date is a date, and a UUID a UUID. */
  private String draw(String original, boolean anyLook) {
    if (NUMBER.matcher(original).matches()) {
      return number(original);
    }
    Matcher date = DATE.matcher(original);
    if (date.matches()) {
      int end = date.start(1) < 0 ? original.length() : date.start(1);
      String drawn =
          "%04d-%02d-%02d%c%02d:%02d:%02d"
              .formatted(
                  2001 + below(60),
                  1 + below(12),
                  1 + below(28),
                  end > 10 ? original.charAt(10) : ' ',
                  below(24),
                  below(60),
                  below(60));
      return drawn.substring(0, Math.min(end, drawn.length()))
          + (end > drawn.length() ? text(original.substring(drawn.length(), end), false, 0) : "")
          + original.substring(end);
    }
    return text(original, anyLook, HEX.matcher(original).matches() ? 6 : 26);
  }

  /** An integer starts low enough to fit the narrowest type that the original fits. */
  private String number(String original) {
    char[] digits = original.toCharArray();
    int first = digits[0] == '-' ? 1 : 0;
    for (int at = first; at < digits.length && Character.toLowerCase(digits[at]) != 'e'; at++) {
      if (digits[at] != '.') {
        boolean leading =
            at == first && at + 1 < digits.length && Character.isDigit(digits[at + 1]);
        digits[at] = (char) (leading ? '1' + below(9) : '0' + below(10));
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

  private String text(String original, boolean anyLook, int alphabet) {
    StringBuilder drawn = new StringBuilder(original.length());
    for (int at = 0; at < original.length(); ) {
      int letter = original.codePointAt(at);
      int length =
          letter != '\\' ? Character.charCount(letter) : original.charAt(at + 1) == 'u' ? 6 : 2;
      if (letter == '\\' && length == 6) {
        // Apart from the letters below, or two spellings could be one stand-in.
        drawn.append("\\u").append(Integer.toHexString(0x5600 + below(2000)));
      } else if (letter >= 0x80) {
        drawn.appendCodePoint(
            letter < 0x800
                ? 0x430 + below(32)
                : letter < 0x10000 ? 0x4e00 + below(2000) : 0x1f600 + below(64));
      } else if (anyLook) {
        for (int i = 0; i < length; i++) {
          drawn.append(LETTERS.charAt(below(LETTERS.length())));
        }
      } else if (Character.isLetterOrDigit(letter)) {
        drawn.append(
            (char)
                (letter <= '9' ? '0' + below(10) : (letter <= 'Z' ? 'A' : 'a') + below(alphabet)));
      } else {
        drawn.append(original, at, at + length);
      }
      at += length;
    }
    return drawn.toString();
  }

  /** A secure generator is slow for each call, so its bytes are fetched in bulk. */
  private int below(int bound) {
    if (spent == noise.length) {
      random.nextBytes(noise);
      spent = 0;
    }
    spent += 2;
    return ((noise[spent - 2] & 0xff) << 8 | (noise[spent - 1] & 0xff)) % bound;
  }
}
