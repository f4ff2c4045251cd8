package io.lagdrill.drain;

import io.lagdrill.protocol.Stamp;
import io.lagdrill.protocol.StreamId;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** One message of a chunk. */
record Delivery(Chunk chunk, int row) {
  int origin() {
    return Row.origin(chunk.rows, chunk.start(row));
  }

  long sequence() {
    return Row.sequence(chunk.rows, chunk.start(row));
  }

  long offset() {
    return Row.offset(chunk.rows, chunk.start(row));
  }

  long ordinal() {
    return Row.ordinal(chunk.rows, chunk.start(row));
  }

  StreamId stream() {
    return new StreamId(origin(), chunk.claim.topic, chunk.claim.partition.partition());
  }

  byte[] value() {
    return Arrays.copyOfRange(chunk.bytes(), chunk.start(row) + Row.HEAD, chunk.start(row + 1));
  }

  boolean intact() {
    int at = chunk.start(row);
    int crc = Stamp.crc(ByteBuffer.wrap(chunk.bytes(), at + Row.HEAD, chunk.valueBytes(row)));
    return Stamp.checksum(crc, origin(), sequence()) == Row.checksum(chunk.rows, at);
  }
}
