package io.lagdrill.runtime.drain;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.message.Stamp;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.kafka.ConsumerSettings;
import io.lagdrill.infra.kafka.StampReader;
import io.lagdrill.infra.postgres.Checkpoint;
import io.lagdrill.infra.postgres.SinkRows;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Holds polled records of one partition and one leader epoch, as columns. The values are not
 * copied, but stay in the buffer that the Kafka client fetched them into.
 */
final class RecordChunk implements SinkRows {
  /** The approximate heap size of a {@link ConsumerRecord}, without its key and value. */
  private static final int RECORD_BYTES = 400;

  private static final byte[] NO_BYTES = {};

  final PartitionLease lease;

  /** The number of records polled. Only {@link #count} of them are the drill's messages. */
  final int polled;

  /**
   * The fetch buffer that this chunk keeps in memory, which other chunks may share. If the fetch
   * was compressed, this array holds only the last value.
   */
  final byte[] fetchBuffer;

  /** The memory that this chunk's own records take. */
  final long heapBytes;

  /** The partition's position after this chunk, past any transaction markers that follow it. */
  private final OffsetAndMetadata end;

  private final Optional<Integer> epoch;
  private final Keep keep;
  private final long[] offsets;
  private final long[] sequences;
  private final long[] dueMillis;
  private final int[] origins;
  private final int[] checksums;
  private final int[] valueBytesBefore;
  private final byte[][] valueArrays;
  private final int[] valueStarts;
  private final List<byte @Nullable []> keys = new ArrayList<>();
  private @Nullable List<ConsumerRecord<ByteBuffer, ByteBuffer>> packed;
  private long firstOrdinal;
  int count;

  /** Says what a row keeps of its record. */
  enum Keep {
    VALUE,
    /** The user's statement may refer to the key too. */
    KEY_AND_VALUE,
    DIGEST,
    /** The value is verified and then dropped. */
    NOTHING
  }

  /** Creates a packed chunk, which has no rows until {@link #unpack} is called. */
  @SuppressWarnings("ByteBufferBackingArray") // the whole array is what stays in memory
  RecordChunk(
      PartitionLease lease,
      List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
      OffsetAndMetadata end,
      Keep keep) {
    this.lease = lease;
    this.end = end;
    this.keep = keep;
    packed = records;
    polled = records.size();
    epoch = records.isEmpty() ? Optional.empty() : records.get(0).leaderEpoch();
    offsets = new long[polled];
    sequences = new long[polled];
    dueMillis = new long[polled];
    origins = new int[polled];
    checksums = new int[polled];
    valueBytesBefore = new int[polled + 1];
    valueArrays = new byte[polled][];
    valueStarts = new int[polled];
    long bytes =
        128L
            + (long) polled
                * (keep == Keep.NOTHING ? RECORD_BYTES : ConsumerSettings.QUEUED_ROW_BYTES);
    ByteBuffer last = null;
    for (int i = 0; i < polled && keep != Keep.DIGEST; i++) {
      ConsumerRecord<ByteBuffer, ByteBuffer> record = records.get(i);
      last = record.value() == null ? last : record.value();
      bytes += (long) record.serializedKeySize() + record.serializedValueSize();
    }
    fetchBuffer = last == null ? NO_BYTES : last.array();
    heapBytes = bytes;
  }

  boolean isPacked() {
    return packed != null;
  }

  /**
   * Turns the records into rows, and skips those without a stamp, which are not the drill's. One
   * thread must unpack all chunks of a lease, in order.
   */
  void unpack(GroupMetrics metrics) {
    ByteBuffer digests = ByteBuffer.allocate(keep == Keep.DIGEST ? polled * Integer.BYTES : 0);
    int row = 0;
    for (ConsumerRecord<ByteBuffer, ByteBuffer> record : requireNonNull(packed)) {
      byte[] stamp = StampReader.stampOf(record);
      if (stamp == null) {
        continue;
      }
      ByteBuffer value = record.value();
      offsets[row] = record.offset();
      sequences[row] = Stamp.sequence(stamp);
      dueMillis[row] = Stamp.dueMillis(stamp);
      origins[row] = Stamp.origin(stamp);
      checksums[row] = Stamp.checksum(stamp);
      valueBytesBefore[row + 1] = valueBytesBefore[row] + value.remaining();
      if (keep == Keep.DIGEST) {
        valueArrays[row] = digests.array();
        valueStarts[row] = digests.position();
        digests.putInt(Stamp.crc(value));
      } else if (keep != Keep.NOTHING) {
        valueArrays[row] = value.array();
        valueStarts[row] = value.arrayOffset() + value.position();
      } else if (!Stamp.matches(stamp, value)) {
        metrics.add(GroupTally.Counter.CORRUPT, 1);
      }
      if (keep == Keep.KEY_AND_VALUE) {
        keys.add(copy(record.key()));
      }
      row++;
    }
    packed = null;
    count = row;
    firstOrdinal = lease.nextOrdinal;
    lease.nextOrdinal += count;
    metrics.add(GroupTally.Counter.FOREIGN, polled - count);
  }

  private static byte @Nullable [] copy(@Nullable ByteBuffer key) {
    return key == null ? null : ByteBuffer.allocate(key.remaining()).put(key).array();
  }

  @Override
  public int topicIndex() {
    return lease.topicIndex;
  }

  @Override
  public int partition() {
    return lease.partition.partition();
  }

  @Override
  public long offset(int row) {
    return offsets[row];
  }

  @Override
  public long ordinal(int row) {
    return firstOrdinal + row;
  }

  @Override
  public int origin(int row) {
    return origins[row];
  }

  @Override
  public long sequence(int row) {
    return sequences[row];
  }

  @Override
  public long dueMillis(int row) {
    return dueMillis[row];
  }

  @Override
  public int checksum(int row) {
    return checksums[row];
  }

  @Override
  public byte @Nullable [] key(int row) {
    return keys.get(row);
  }

  @Override
  public byte[] valueArray(int row) {
    return valueArrays[row];
  }

  @Override
  public int valueStart(int row) {
    return valueStarts[row];
  }

  @Override
  public int valueLength(int row) {
    return keptBytes(row, row + 1);
  }

  /** Returns the size of the polled values from row {@code from} up to but excluding {@code to}. */
  int valueBytes(int from, int to) {
    return valueBytesBefore[to] - valueBytesBefore[from];
  }

  /** Returns the size of what the same rows keep of their values. */
  int keptBytes(int from, int to) {
    return switch (keep) {
      case VALUE, KEY_AND_VALUE -> valueBytes(from, to);
      case DIGEST -> (to - from) * Integer.BYTES;
      case NOTHING -> 0;
    };
  }

  /** Returns the checkpoint that applies once the rows before {@code row} are written. */
  Checkpoint checkpointBefore(int row, long version) {
    OffsetAndMetadata position =
        row == count ? end : new OffsetAndMetadata(offsets[row - 1] + 1, epoch, "");
    return Checkpoint.at(position, ordinal(row), version);
  }
}
