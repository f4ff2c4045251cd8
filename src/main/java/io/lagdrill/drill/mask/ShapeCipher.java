package io.lagdrill.drill.mask;

import io.lagdrill.drill.Secret;
import io.lagdrill.drill.value.Scalars;
import io.lagdrill.drill.value.TimeStyle;
import io.lagdrill.drill.value.Value;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Base64;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Replaces a leaf with one of the same length and format, which cannot be traced back without the
 * secret. Equal leaves get equal replacements, and no table is needed for that. One thread may use
 * an instance.
 *
 * <p>A short text is enciphered by a Feistel network over its letters and digits, raised by one,
 * and deciphered. That is a permutation without fixed points, so no id stays as it is and no two
 * become one. A long text is redrawn from its hash, where a collision is out of reach.
 */
public final class ShapeCipher {
  private static final int ROUNDS = 4;
  private static final int MAX_PERMUTED = 20;

  private static final long YEAR_2001_MICROS = 978_307_200_000_000L;
  private static final long SIXTY_YEARS_SECONDS = 60L * 365 * 86_400;

  private static final Pattern NUMBER =
      Pattern.compile("(-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?)([eE][+-]?\\d{1,3})?");
  private static final Pattern HEX = Pattern.compile("[-\\p{XDigit}]{16,}+");
  private static final Pattern TIME_OF_DAY =
      Pattern.compile("([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d(\\.\\d++)?)?");

  /**
   * A whole number stays in the same one of these widths, so it still fits its column and its
   * schema.
   */
  private static final int[] INTEGER_BITS = {15, 31, 32, 63, 64};

  private final byte[] secret;
  private final MessageDigest sha256;

  public ShapeCipher(Secret secret) {
    this.secret = secret.reveal().getBytes(StandardCharsets.UTF_8);
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns a secret of 192 random bits. It must never be recorded. */
  public static Secret newSecret() {
    byte[] bits = new byte[24];
    new SecureRandom().nextBytes(bits);
    return new Secret(Base64.getEncoder().encodeToString(bits));
  }

  /** Returns a number that stands for a text, and that only the secret can link to it. */
  public long hash(String text) {
    return hash(-1, text.getBytes(StandardCharsets.UTF_8));
  }

  private long hash(long context, byte[] data) {
    sha256.update(secret);
    sha256.update(ByteBuffer.allocate(Long.BYTES).putLong(context).array());
    return ByteBuffer.wrap(sha256.digest(data)).getLong();
  }

  /**
   * Masks a text, a number or bytes, and returns any other leaf as it is.
   *
   * @param variant chooses one of many unrelated replacements
   */
  public Value mask(Value leaf, int variant) {
    return switch (leaf) {
      case Value.Numeric(String digits) -> new Value.Numeric(text(digits, variant));
      case Value.Text(String text) ->
          TimeStyle.parse(leaf)
              .map(time ->
                  time.style()
                      .valueOf(
                          YEAR_2001_MICROS
                              + draws(text, variant).nextLong(SIXTY_YEARS_SECONDS * 1_000_000)))
              .orElseGet(() -> new Value.Text(text(text, variant)));
      case Value.Binary(byte[] bytes) -> {
        byte[] drawn = new byte[bytes.length];
        new SplittableRandom(hash(variant, bytes)).nextBytes(drawn);
        yield new Value.Binary(drawn);
      }
      default -> leaf;
    };
  }

  /**
   * Returns letters of a text's length in bytes, for a text whose own format has no free
   * replacement.
   */
  String letters(String text, int variant) {
    StringBuilder letters = new StringBuilder();
    draws(text, variant)
        .ints(text.getBytes(StandardCharsets.UTF_8).length, 'a', 'z' + 1)
        .forEach(letters::appendCodePoint);
    return letters.toString();
  }

  static boolean isNumber(String text) {
    return NUMBER.matcher(text).matches();
  }

  private SplittableRandom draws(String text, int variant) {
    return new SplittableRandom(hash(variant, text.getBytes(StandardCharsets.UTF_8)));
  }

  private String text(String text, int variant) {
    if (text.length() >= 5 && text.charAt(2) == ':' && TIME_OF_DAY.matcher(text).matches()) {
      String clock =
          DateTimeFormatter.ISO_LOCAL_TIME.format(
              LocalTime.ofSecondOfDay(draws(text, variant).nextInt(86_400)));
      return text.length() <= 8
          ? clock.substring(0, text.length())
          : clock + permute(text.substring(8), false, variant);
    }
    Matcher number = NUMBER.matcher(text);
    String exponent = number.matches() && number.group(2) != null ? number.group(2) : "";
    String plain = text.substring(0, text.length() - exponent.length());
    boolean hex = HEX.matcher(plain).matches();
    if (hex
        && plain.length() > MAX_PERMUTED
        && (Scalars.isUuid(plain) || !StringUtils.containsOnly(plain, "-0123456789"))) {
      return redrawHex(text, variant);
    }
    int width = widthOf(plain);
    // Going on along a permutation's cycle until the width is right again is itself a permutation.
    String masked = plain;
    do {
      masked = permute(masked, hex, variant);
    } while (widthOf(masked) != width);
    // Only a text without letters and digits comes back as it was.
    return masked.equals(plain) ? letters(text, variant) : masked + exponent;
  }

  /**
   * Draws each digit from all sixteen, since the places of the letters would be a fingerprint. A
   * UUID keeps its version and its variant, which a strict parser checks.
   */
  private String redrawHex(String text, int variant) {
    String digits =
        StringUtils.containsAny(text, "ABCDEF") ? "0123456789ABCDEF" : "0123456789abcdef";
    boolean uuid = Scalars.isUuid(text);
    SplittableRandom draws = draws(text, variant);
    char[] drawn = text.toCharArray();
    for (int at = 0; at < drawn.length; at++) {
      if (drawn[at] != '-' && !(uuid && (at == 14 || at == 19))) {
        drawn[at] = digits.charAt(draws.nextInt(digits.length()));
      }
    }
    return new String(drawn);
  }

  /**
   * Returns 0 for a text that is no number, and for a number a code of the narrowest type that it
   * fits.
   */
  private static int widthOf(String text) {
    if (text.isEmpty() || text.charAt(0) > '9' || !isNumber(text)) {
      return 0;
    }
    if (text.startsWith("0.") || text.startsWith("-0.")) {
      // A decimal type may have no digit before its point.
      return -1;
    }
    if (text.length() < 5 || text.length() > 21 || !StringUtils.containsOnly(text, "-0123456789")) {
      return 1;
    }
    int bits = new BigInteger(text).bitLength();
    return 2 + (int) Arrays.stream(INTEGER_BITS).filter(limit -> bits > limit).count();
  }

  /**
   * Replaces each letter and digit with another of its kind, and leaves punctuation where it is.
   */
  private String permute(String text, boolean hex, int variant) {
    int[] shape = text.codePoints().toArray();
    int[] places = new int[shape.length];
    int[] digits = new int[shape.length];
    int[] radixes = new int[shape.length];
    int count = 0;
    for (int at = 0; at < shape.length; at++) {
      int radix = radix(shape[at], hex);
      if (radix > 0) {
        // A letter that is not among its own replacements stays in the shape, which seeds every
        // round.
        int digit = shape[at] - first(shape[at]);
        digits[count] = digit >= 0 && digit < radix ? digit : 0;
        shape[at] -= digits[count];
        radixes[count] = radix;
        places[count++] = at;
      }
    }
    if (count > MAX_PERMUTED) {
      SplittableRandom draws = draws(text, variant);
      Arrays.setAll(digits, i -> radixes[i] == 0 ? 0 : draws.nextInt(radixes[i]));
    } else if (count > 0) {
      advance(
          digits,
          Arrays.copyOf(radixes, count),
          hash(variant, new String(shape, 0, shape.length).getBytes(StandardCharsets.UTF_8)));
    }
    for (int i = 0; i < count; i++) {
      shape[places[i]] = first(shape[places[i]]) + digits[i];
    }
    return new String(shape, 0, shape.length);
  }

  /** Moves a number, whose digits have the given radixes, one step along a secret cycle. */
  private void advance(int[] digits, int[] radixes, long context) {
    if (radixes.length == 1) {
      digits[0] = (digits[0] + 1 + Math.floorMod(context, radixes[0] - 1)) % radixes[0];
      return;
    }
    for (int round = 0; round < ROUNDS; round++) {
      shiftHalf(digits, radixes, context + round, round % 2, 1);
    }
    for (int i = 0; i < radixes.length && (i == 0 || digits[i - 1] == 0); i++) {
      digits[i] = (digits[i] + 1) % radixes[i];
    }
    for (int round = ROUNDS - 1; round >= 0; round--) {
      shiftHalf(digits, radixes, context + round, round % 2, -1);
    }
  }

  /** Runs one Feistel round: every second digit is shifted by amounts that the others decide. */
  private void shiftHalf(int[] digits, int[] radixes, long context, int half, int sign) {
    ByteBuffer others = ByteBuffer.allocate(radixes.length + 1);
    for (int i = 1 - half; i < radixes.length; i += 2) {
      others.putShort((short) digits[i]);
    }
    SplittableRandom shifts = new SplittableRandom(hash(context, others.array()));
    for (int i = half; i < radixes.length; i += 2) {
      digits[i] = Math.floorMod(digits[i] + sign * shifts.nextInt(radixes[i]), radixes[i]);
    }
  }

  /**
   * Returns how many characters can replace one, or 0 if it stays. They take as many bytes in
   * UTF-8.
   */
  private static int radix(int letter, boolean hex) {
    if (letter >= 0x80) {
      return letter < 0x800 ? 32 : letter < 0x10000 ? 2000 : 64;
    }
    return Character.isDigit(letter) ? 10 : !Character.isLetter(letter) ? 0 : hex ? 6 : 26;
  }

  private static int first(int letter) {
    if (letter >= 0x80) {
      return letter < 0x800 ? 0x430 : letter < 0x10000 ? 0x4e00 : 0x1f600;
    }
    return letter <= '9' ? '0' : letter <= 'Z' ? 'A' : 'a';
  }
}
