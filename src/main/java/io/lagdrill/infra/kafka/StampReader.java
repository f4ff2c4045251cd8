package io.lagdrill.infra.kafka;

import io.lagdrill.drill.message.Stamp;
import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Reads the stamp of a record, which tells the drill's messages from anything else in its topics.
 */
public final class StampReader {
  private StampReader() {}

  /** Returns the record's stamp, or null for a foreign record or a tombstone. */
  public static byte @Nullable [] stampOf(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
    Header header = record.headers().lastHeader(Stamp.KEY);
    byte[] stamp = header == null ? null : header.value();
    return stamp != null && stamp.length == Stamp.BYTES && record.value() != null ? stamp : null;
  }
}
