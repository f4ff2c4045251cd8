package io.lagdrill.drain;

import io.lagdrill.protocol.Stamp;
import java.nio.ByteBuffer;

/**
 * A row of the sink's table in COPY's binary format: a count of fields, then each field's length
 * and bytes. Rows are queued in this form, so that `copy` passes them on untouched. The methods
 * read the row that starts at a position.
 */
public final class Row {
  public static final String COLUMNS =
      "sequence, kafka_offset, ordinal, producer, checksum, topic, partition, value";

  /** Bytes before the value. */
  public static final int HEAD = 70;

  /** Bytes before a COPY's first row: a signature, flags, and the length of no extensions. */
  public static final int COPY_OPENING = 19;

  private Row() {}

  static void put(
      ByteBuffer out, byte[] stamp, long offset, long ordinal, Claim claim, int valueBytes) {
    out.putShort((short) 8)
        .putInt(8)
        .putLong(Stamp.sequence(stamp))
        .putInt(8)
        .putLong(offset)
        .putInt(8)
        .putLong(ordinal)
        .putInt(4)
        .putInt(Stamp.origin(stamp))
        .putInt(4)
        .putInt(Stamp.checksum(stamp))
        .putInt(2)
        .putShort(claim.topic)
        .putInt(2)
        .putShort((short) claim.partition.partition())
        .putInt(valueBytes);
  }

  public static long sequence(ByteBuffer rows, int at) {
    return rows.getLong(at + 6);
  }

  static long offset(ByteBuffer rows, int at) {
    return rows.getLong(at + 18);
  }

  public static long ordinal(ByteBuffer rows, int at) {
    return rows.getLong(at + 30);
  }

  public static int origin(ByteBuffer rows, int at) {
    return rows.getInt(at + 42);
  }

  public static int checksum(ByteBuffer rows, int at) {
    return rows.getInt(at + 50);
  }

  public static short topic(ByteBuffer rows, int at) {
    return rows.getShort(at + 58);
  }

  public static short partition(ByteBuffer rows, int at) {
    return rows.getShort(at + 64);
  }

  /** -1 for a null. */
  public static int valueBytes(ByteBuffer rows, int at) {
    return rows.getInt(at + 66);
  }
}
