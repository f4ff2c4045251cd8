package io.lagdrill.drill.message;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What one message carries.
 *
 * @param crc the CRC-32C of the value
 */
@SuppressWarnings("ArrayRecordComponent") // never compared, and never copied
public record Message(byte @Nullable [] key, byte[] value, int crc) {
  public static Message of(byte @Nullable [] key, byte[] value) {
    return new Message(key, value, Stamp.crc(ByteBuffer.wrap(value)));
  }
}
