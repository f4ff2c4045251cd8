package io.lagdrill.infra.kafka;

import io.lagdrill.drill.message.Message;
import io.lagdrill.drill.message.Stamp;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/**
 * Measures the size of messages in a broker's log, by having Kafka's own code batch and compress
 * them.
 */
public final class CompressedBatchSize {
  private static final long TIMESTAMP_MILLIS = 1_800_000_000_000L;

  private CompressedBatchSize() {}

  /** Returns the size in bytes of one batch of these messages, each with its stamp. */
  public static int ofBatch(List<Message> messages, String codec) {
    SimpleRecord[] records = new SimpleRecord[messages.size()];
    for (int i = 0; i < records.length; i++) {
      Message message = messages.get(i);
      Header[] headers =
          Stream.concat(
                  message.headers().stream()
                      .map(header -> new RecordHeader(header.name(), header.value())),
                  Stream.of(
                      new RecordHeader(Stamp.KEY, Stamp.of(1, i, TIMESTAMP_MILLIS, message.crc()))))
              .toArray(Header[]::new);
      records[i] = new SimpleRecord(TIMESTAMP_MILLIS, message.key(), message.value(), headers);
    }
    return MemoryRecords.withRecords(Compression.of(codec).build(), records).sizeInBytes();
  }
}
