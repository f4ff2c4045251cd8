package io.lagdrill.infra.postgres;

import io.lagdrill.drill.message.Stamp;
import io.lagdrill.engine.protocol.StreamId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Refers to one row of a batch, for a sink that tracks the outcome of each message. */
public record SinkMessage(SinkRows rows, int row) {
  /** Returns the messages of the slices, in order. */
  public static List<SinkMessage> listOf(List<? extends SinkRows.Slice> slices) {
    List<SinkMessage> messages = new ArrayList<>();
    for (SinkRows.Slice slice : slices) {
      for (int row = slice.from(); row < slice.to(); row++) {
        messages.add(new SinkMessage(slice.chunk(), row));
      }
    }
    return messages;
  }

  int origin() {
    return rows.origin(row);
  }

  public long sequence() {
    return rows.sequence(row);
  }

  public long offset() {
    return rows.offset(row);
  }

  public long ordinal() {
    return rows.ordinal(row);
  }

  StreamId stream() {
    return new StreamId(origin(), rows.topicIndex(), rows.partition());
  }

  public byte[] value() {
    return rows.copyOfValue(row);
  }

  /** Returns whether the value matches the checksum that its producer sent. */
  public boolean intact() {
    ByteBuffer value =
        ByteBuffer.wrap(rows.valueArray(row), rows.valueStart(row), rows.valueLength(row));
    return Stamp.checksum(Stamp.crc(value), origin(), sequence()) == rows.checksum(row);
  }
}
