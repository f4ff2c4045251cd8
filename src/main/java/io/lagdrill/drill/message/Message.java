package io.lagdrill.drill.message;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The key and value of one message.
 *
 * @param crc the CRC-32C of the value
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared or copied.
public record Message(byte @Nullable [] key, byte[] value, int crc) {
  public static Message of(byte @Nullable [] key, byte[] value) {
    return new Message(key, value, Stamp.crc(ByteBuffer.wrap(value)));
  }
}
