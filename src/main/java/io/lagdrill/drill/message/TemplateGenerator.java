package io.lagdrill.drill.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.Template.Field;
import io.lagdrill.drill.Template.Part;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Generates messages from a template. To keep pace with a producer, it writes into one scratch
 * buffer and copies pregenerated text. The padding is inserted as the value is copied out.
 */
final class TemplateGenerator implements MessageGenerator {
  private static final byte[] HEX = "0123456789abcdef".getBytes(UTF_8);
  private static final DateTimeFormatter ISO =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  /**
   * The offsets that keep one producer's messages different from the others'.
   *
   * @param step the difference between its consecutive sequence numbers
   * @param start its starting point, from 0 to 1, in the size mix and in the padding
   */
  record ProducerOffsets(long firstSequence, int step, double start) {}

  private final Runnable[] writers;
  private final byte[] scratch;
  private final int[] sizes;
  private final WeightedPicker picker;
  private final int step;
  private final Supplier<byte @Nullable []> keys;
  private final TextPool textPool;
  private final SplittableRandom random;

  // These fields describe the message that is being generated.
  private int length;
  private int paddingAt = -1;
  private long sequence;
  private long dueMillis;
  private byte @Nullable [] key;

  private int paddingCursor;
  private long timeMillis = -1;
  private byte[] time = {};

  TemplateGenerator(
      Template template,
      SizeMix mix,
      ProducerOffsets offsets,
      Supplier<byte @Nullable []> keys,
      TextPool textPool,
      SplittableRandom random) {
    this.keys = keys;
    this.textPool = textPool;
    this.random = random;
    scratch = new byte[template.maxBytes()];
    sizes = mix.entries().stream().mapToInt(SizeMix.Entry::bytes).toArray();
    picker =
        new WeightedPicker(
            mix.entries().stream().mapToDouble(SizeMix.Entry::share).toArray(), offsets.start);
    sequence = offsets.firstSequence;
    step = offsets.step;
    paddingCursor = (int) (offsets.start * textPool.padding.length);
    writers = template.parts().stream().map(this::writer).toArray(Runnable[]::new);
  }

  @Override
  public Message next(long due) {
    dueMillis = due;
    key = keys.get();
    length = 0;
    for (Runnable writer : writers) {
      writer.run();
    }
    sequence += step;
    if (paddingAt < 0) {
      return Message.of(key, Arrays.copyOf(scratch, length));
    }
    byte[] value = new byte[Math.max(length, sizes[picker.next()])];
    int paddingEnd = paddingAt + value.length - length;
    System.arraycopy(scratch, 0, value, 0, paddingAt);
    for (int at = paddingAt; at < paddingEnd; ) {
      int chunk = Math.min(paddingEnd - at, textPool.padding.length - paddingCursor);
      System.arraycopy(textPool.padding, paddingCursor, value, at, chunk);
      paddingCursor = (paddingCursor + chunk) % textPool.padding.length;
      at += chunk;
    }
    System.arraycopy(scratch, paddingAt, value, paddingEnd, length - paddingAt);
    return Message.of(key, value);
  }

  private Runnable writer(Part part) {
    if (part instanceof Template.Literal literal) {
      byte[] json = literal.json().getBytes(UTF_8);
      return () -> put(json);
    }
    if (part instanceof Template.Range range) {
      return () -> number(random.nextLong(range.min(), range.max() + 1), range.decimals());
    }
    if (part instanceof Template.Words words) {
      return () -> words(random.nextInt(words.min(), words.max() + 1));
    }
    if (part instanceof Template.Choice choice) {
      byte[][] options =
          choice.options().stream().map(option -> option.getBytes(UTF_8)).toArray(byte[][]::new);
      WeightedPicker weights =
          new WeightedPicker(choice.weights().stream().mapToDouble(weight -> weight).toArray(), 0);
      // The draw is random, or two choices of one message would be correlated.
      return () -> put(options[weights.at(random.nextDouble())]);
    }
    return switch ((Field) part) {
      case SEQUENCE -> () -> number(sequence, 0);
      case UUID -> this::uuid;
      case TIME -> this::time;
      case MILLIS -> () -> number(dueMillis, 0);
      case KEY -> () -> put(requireNonNull(key));
      case PADDING -> () -> paddingAt = length;
    };
  }

  private void put(byte[] bytes) {
    System.arraycopy(bytes, 0, scratch, length, bytes.length);
    length += bytes.length;
  }

  private void words(int bytes) {
    System.arraycopy(
        textPool.words, random.nextInt(textPool.words.length - bytes), scratch, length, bytes);
    length += bytes;
  }

  private void number(long value, int decimals) {
    if (value < 0) {
      scratch[length++] = '-';
    }
    long rest = Math.abs(value);
    int digits = 1;
    for (long left = rest; left >= 10; left /= 10) {
      digits++;
    }
    digits = Math.max(digits, decimals + 1);
    length += digits + (decimals > 0 ? 1 : 0);
    for (int written = 0, at = length; written < digits; written++, rest /= 10) {
      if (written == decimals && decimals > 0) {
        scratch[--at] = '.';
      }
      scratch[--at] = (byte) ('0' + rest % 10);
    }
  }

  /** Writes a version 4 UUID. */
  private void uuid() {
    long high = (random.nextLong() & ~0xF000L) | 0x4000L;
    long low = (random.nextLong() >>> 2) | Long.MIN_VALUE;
    for (int digit = 0; digit < 32; digit++) {
      if (digit == 8 || digit == 12 || digit == 16 || digit == 20) {
        scratch[length++] = '-';
      }
      scratch[length++] = HEX[(int) ((digit < 16 ? high : low) >>> (60 - 4 * (digit % 16))) & 15];
    }
  }

  private void time() {
    if (dueMillis != timeMillis) {
      timeMillis = dueMillis;
      time = ISO.format(Instant.ofEpochMilli(dueMillis)).getBytes(UTF_8);
    }
    put(time);
  }
}
