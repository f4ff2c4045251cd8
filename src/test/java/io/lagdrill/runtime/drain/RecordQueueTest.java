package io.lagdrill.runtime.drain;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.drill.message.Stamp;
import io.lagdrill.infra.postgres.SinkMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordQueueTest {
  private static final int FETCH = 100_000;

  private final GroupMetrics metrics = new GroupMetrics();
  private final PartitionLease lease = new PartitionLease(new TopicPartition("orders", 0), 0);
  private long offset;

  private ConsumerRecord<ByteBuffer, ByteBuffer> record(ByteBuffer value, boolean stamped) {
    ConsumerRecord<ByteBuffer, ByteBuffer> record =
        new ConsumerRecord<>("orders", 0, offset, null, value);
    if (stamped) {
      record.headers().add(Stamp.KEY, Stamp.of(1, offset, 0, Stamp.crc(value)));
    }
    offset++;
    return record;
  }

  private RecordChunk chunk(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
    return new RecordChunk(lease, records, new OffsetAndMetadata(offset), RecordChunk.Keep.VALUE);
  }

  private RecordChunk oneByteOf(byte[] fetch) {
    return chunk(List.of(record(ByteBuffer.wrap(fetch).slice(5, 1), true)));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void everyMessageComesOutOnceInOrderAndWithinTheLimits(int seed) {
    Random random = new Random(seed);
    RecordQueue queue = new RecordQueue(FETCH);
    List<ByteBuffer> sent = new ArrayList<>();
    List<SinkMessage> written = new ArrayList<>();
    byte[] fetch = new byte[FETCH];
    random.nextBytes(fetch);
    for (int turn = 0; turn < 300 || !queue.isEmpty(); turn++) {
      if (turn < 300) {
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = new ArrayList<>();
        for (int left = random.nextInt(20); left > 0; left--) {
          ByteBuffer value = ByteBuffer.wrap(fetch).slice(random.nextInt(999), random.nextInt(300));
          boolean stamped = random.nextInt(10) > 0;
          records.add(record(value, stamped));
          sent.addAll(stamped ? List.of(value) : List.of());
        }
        queue.add(chunk(records));
      }
      if (random.nextBoolean()) {
        queue.packed().forEach(chunk -> chunk.unpack(metrics));
      }
      int maxRows = 1 + random.nextInt(30);
      WriteBatch batch = queue.peek(maxRows, 2000);
      List<SinkMessage> rows = SinkMessage.listOf(batch.slices());
      assertThat(rows).hasSize(batch.rows()).hasSizeLessThanOrEqualTo(maxRows);
      assertThat(rows.stream().mapToInt(row -> row.value().length).sum()).isLessThan(2300);
      written.addAll(rows);
      queue.remove(batch);
    }
    assertThat(written.stream().map(row -> ByteBuffer.wrap(row.value()))).isEqualTo(sent);
    assertThat(written).allMatch(row -> row.intact() && row.sequence() == row.offset());
    assertThat(written.stream().map(SinkMessage::ordinal))
        .isEqualTo(LongStream.range(0, sent.size()).boxed().toList());
  }

  @Test
  void aThirdLargeFetchFillsItHoweverLittleOfEachIsQueued() throws InterruptedException {
    RecordQueue queue = new RecordQueue(FETCH / 10);
    byte[] one = new byte[FETCH];
    byte[] other = new byte[FETCH];
    for (byte[] fetch : List.of(one, other, one, other)) {
      queue.add(oneByteOf(fetch));
    }
    assertThat(queue.awaitRoom(100, 1)).isTrue();
    queue.add(oneByteOf(new byte[FETCH]));
    assertThat(queue.awaitRoom(100, 1)).isFalse();

    queue.packed().forEach(chunk -> chunk.unpack(metrics));
    queue.remove(queue.peek(2, FETCH));
    assertThat(queue.awaitRoom(100, 1)).isFalse();
    queue.remove(queue.peek(1, FETCH));
    assertThat(queue.awaitRoom(100, 1)).isTrue();
  }
}
