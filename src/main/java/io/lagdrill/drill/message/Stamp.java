package io.lagdrill.drill.message;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * The one header that lagdrill puts on a message. With the topic and the partition, the origin and
 * the sequence identify it; an offset would not, because a truncated log reuses offsets.
 *
 * <p>Its 24 bytes are, in big-endian order: origin (4), sequence (8), due time in epoch
 * milliseconds (8), checksum (4). The methods work on those bytes, since there is one stamp for
 * every message.
 */
public final class Stamp {
  public static final String KEY = "ld";
  public static final int BYTES = 24;

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private Stamp() {}

  /**
   * Creates a stamp.
   *
   * @param origin identifies one start of one producer
   * @param sequence counts from 0, without gaps, for each origin and partition
   */
  public static byte[] of(int origin, long sequence, long dueMillis, int valueCrc) {
    return ByteBuffer.allocate(BYTES)
        .putInt(origin)
        .putLong(sequence)
        .putLong(dueMillis)
        .putInt(checksum(valueCrc, origin, sequence))
        .array();
  }

  /** Returns the CRC-32C of a buffer's remaining bytes, and leaves its position as it was. */
  public static int crc(ByteBuffer value) {
    int position = value.position();
    CRC32C crc = new CRC32C();
    crc.update(value);
    value.position(position);
    return (int) crc.getValue();
  }

  /** Ties a value to an identity, so that a row with another message's value does not pass. */
  public static int checksum(int valueCrc, int origin, long sequence) {
    return valueCrc ^ Long.hashCode((sequence + ((long) origin << 32)) * 0x9E3779B97F4A7C15L);
  }

  public static int checksum(byte[] stamp) {
    return (int) INT.get(stamp, 20);
  }

  /** Returns whether a value is the one that a stamp was made for. */
  public static boolean matches(byte[] stamp, ByteBuffer value) {
    return checksum(crc(value), origin(stamp), sequence(stamp)) == checksum(stamp);
  }

  public static int origin(byte[] stamp) {
    return (int) INT.get(stamp, 0);
  }

  public static long sequence(byte[] stamp) {
    return (long) LONG.get(stamp, 4);
  }

  public static long dueMillis(byte[] stamp) {
    return (long) LONG.get(stamp, 12);
  }
}
