package io.lagdrill.drill.message;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The key, the value and the headers of one message, before it gets its stamp.
 *
 * @param crc the CRC-32C of the value
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared or copied.
public record Message(byte @Nullable [] key, byte[] value, int crc, List<Header> headers) {
  /** One header. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Header(String name, byte @Nullable [] value) {}

  public static Message of(byte @Nullable [] key, byte[] value) {
    return new Message(key, value, Stamp.crc(ByteBuffer.wrap(value)), List.of());
  }

  /** Returns the bytes of the key, the value and the headers together. */
  public int bytes() {
    int bytes = value.length + (key == null ? 0 : key.length);
    for (Header header : headers) {
      bytes += header.name.length() + (header.value == null ? 0 : header.value.length);
    }
    return bytes;
  }
}
