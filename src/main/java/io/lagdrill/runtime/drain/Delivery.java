package io.lagdrill.runtime.drain;

import io.lagdrill.drill.message.Stamp;
import io.lagdrill.engine.protocol.StreamId;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** One message of a chunk. */
record Delivery(RecordChunk chunk, int row) {
  int origin() {
    return chunk.origin(row);
  }

  long sequence() {
    return chunk.sequence(row);
  }

  long offset() {
    return chunk.offset(row);
  }

  long ordinal() {
    return chunk.ordinal(row);
  }

  StreamId stream() {
    return new StreamId(origin(), chunk.lease.topic, chunk.lease.partition.partition());
  }

  byte[] value() {
    int start = chunk.start(row);
    return Arrays.copyOfRange(chunk.array(row), start, start + chunk.keptBytes(row, row + 1));
  }

  boolean intact() {
    ByteBuffer value =
        ByteBuffer.wrap(chunk.array(row), chunk.start(row), chunk.keptBytes(row, row + 1));
    return Stamp.checksum(Stamp.crc(value), origin(), sequence()) == chunk.checksum(row);
  }
}
