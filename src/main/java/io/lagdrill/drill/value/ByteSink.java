package io.lagdrill.drill.value;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A buffer that grows, into which one thread writes message after message. */
public final class ByteSink {
  private static final byte[] HEX = "0123456789abcdef".getBytes(StandardCharsets.UTF_8);
  private static final int MAX_VARINT_BYTES = 10;

  private byte[] bytes = new byte[64];
  private int length;

  public int length() {
    return length;
  }

  /** Removes everything after a position, and returns it. */
  public byte[] takeFrom(int start) {
    byte[] taken = Arrays.copyOfRange(bytes, start, length);
    length = start;
    return taken;
  }

  private void reserve(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(length + more, 2 * bytes.length));
    }
  }

  /** Moves everything after a position up, to leave room for so many bytes there. */
  private void openGap(int at, int gap) {
    reserve(gap);
    System.arraycopy(bytes, at, bytes, at + gap, length - at);
    length += gap;
  }

  public void put(int oneByte) {
    reserve(1);
    bytes[length++] = (byte) oneByte;
  }

  public void put(byte[] source) {
    put(source, 0, source.length);
  }

  public void put(byte[] source, int from, int count) {
    reserve(count);
    System.arraycopy(source, from, bytes, length, count);
    length += count;
  }

  /** Inserts a slice at a position. */
  public void insert(int at, byte[] source, int from, int count) {
    openGap(at, count);
    System.arraycopy(source, from, bytes, at, count);
  }

  /** Writes a decimal number with at least one digit before its point. */
  public void decimal(long units, int decimals) {
    if (units < 0) {
      put('-');
    }
    digits(Math.abs(units), decimals + 1);
    if (decimals > 0) {
      openGap(length - decimals, 1);
      bytes[length - decimals - 1] = '.';
    }
  }

  /** Writes a number that is not negative, with leading zeros up to a width. */
  public void digits(long number, int width) {
    int count = 1;
    for (long limit = 10; count < 19 && number >= limit; limit *= 10) {
      count++;
    }
    count = Math.max(count, width);
    reserve(count);
    long rest = number;
    for (int at = length + count - 1; at >= length; at--, rest /= 10) {
      bytes[at] = (byte) ('0' + rest % 10);
    }
    length += count;
  }

  /** Writes the lowest hexadecimal digits of a number. */
  public void hex(long bits, int count) {
    reserve(count);
    long rest = bits;
    for (int at = length + count - 1; at >= length; at--, rest >>>= 4) {
      bytes[at] = HEX[(int) rest & 15];
    }
    length += count;
  }

  /**
   * Writes a version 4 UUID. It takes 60 bits of the first number, and the lowest 62 of the second.
   */
  public void uuid(long high, long low) {
    hex(high >>> 32, 8);
    put('-');
    hex(high >>> 16, 4);
    put('-');
    hex((high & 0xfff) | 0x4000, 4);
    put('-');
    hex(((low >>> 48) & 0x3fff) | 0x8000, 4);
    put('-');
    hex(low, 12);
  }

  public void littleEndian(long bits, int count) {
    for (int i = 0; i < count; i++) {
      put((int) (bits >>> (8 * i)));
    }
  }

  /** Writes an unsigned number in groups of seven bits, as Avro and Protobuf both do. */
  public void varint(long number) {
    reserve(MAX_VARINT_BYTES);
    length = varintAt(length, number);
  }

  /** Writes a signed number so that small negative ones are short too. */
  public void zigzag(long number) {
    varint((number << 1) ^ (number >> 63));
  }

  /** Replaces the one byte that was reserved at a position with a number, which may need more. */
  void fillVarint(int at, long number) {
    if (number >= 0x80) {
      openGap(at + 1, (63 - Long.numberOfLeadingZeros(number)) / 7);
    }
    varintAt(at, number);
  }

  private int varintAt(int start, long number) {
    int at = start;
    long rest = number;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      bytes[at++] = (byte) (rest | 0x80);
    }
    bytes[at++] = (byte) rest;
    return at;
  }
}
