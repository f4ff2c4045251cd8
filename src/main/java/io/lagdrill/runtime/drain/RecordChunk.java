package io.lagdrill.runtime.drain;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.message.Stamp;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.kafka.ConsumerSettings;
import io.lagdrill.infra.kafka.StampReader;
import io.lagdrill.infra.postgres.Checkpoint;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Messages of one partition and one leader epoch, as columns. Their values are not copied: they
 * stay in the buffer that the client fetched them into.
 */
public final class RecordChunk {

  /** About what the client's own record of a message takes. */
  private static final int RECORD_BYTES = 400;

  private static final byte[] NO_BYTES = {};

  final PartitionLease lease;

  /** Records as they were polled, of which {@link #count} are the drill's. */
  final int polled;

  /**
   * The fetch that it keeps in memory, and that other chunks may share; if that was compressed,
   * only its last value.
   */
  final byte[] buffer;

  /** The memory that its own messages take. */
  final long weight;

  /** Where the partition stands once all of them are written: past any markers that follow. */
  private final OffsetAndMetadata end;

  private final Optional<Integer> epoch;
  private final Keep keep;
  private final long[] offsets;
  private final long[] sequences;
  private final long[] dueMillis;
  private final int[] origins;
  private final int[] checksums;
  private final int[] valueBytesBefore;
  private final byte[][] arrays;
  private final int[] starts;
  private final List<byte @Nullable []> keys = new ArrayList<>();
  private @Nullable List<ConsumerRecord<ByteBuffer, ByteBuffer>> packed;
  private long firstOrdinal;
  int count;

  /** What the rows keep of each value. */
  enum Keep {
    VALUE,
    /** For the team's own statement. */
    KEY_AND_VALUE,
    DIGEST,
    /** It is verified, and no more. */
    NOTHING
  }

  /** It has no rows until it is unpacked. */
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
    arrays = new byte[polled][];
    starts = new int[polled];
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
    buffer = last == null ? NO_BYTES : last.array();
    weight = bytes;
  }

  boolean isPacked() {
    return packed != null;
  }

  /**
   * Makes the rows; a claim's chunks are to be unpacked in order, by one thread. Records without a
   * stamp are not the drill's, and are passed over.
   */
  void unpack(GroupMetrics meter) {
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
        arrays[row] = digests.array();
        starts[row] = digests.position();
        digests.putInt(Stamp.crc(value));
      } else if (keep != Keep.NOTHING) {
        arrays[row] = value.array();
        starts[row] = value.arrayOffset() + value.position();
      } else if (!Stamp.matches(stamp, value)) {
        meter.add(GroupTally.Counter.CORRUPT, 1);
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
    meter.add(GroupTally.Counter.FOREIGN, polled - count);
  }

  private static byte @Nullable [] copy(@Nullable ByteBuffer key) {
    return key == null ? null : ByteBuffer.allocate(key.remaining()).put(key).array();
  }

  long offset(int row) {
    return offsets[row];
  }

  long sequence(int row) {
    return sequences[row];
  }

  long ordinal(int row) {
    return firstOrdinal + row;
  }

  long dueMillis(int row) {
    return dueMillis[row];
  }

  int origin(int row) {
    return origins[row];
  }

  int checksum(int row) {
    return checksums[row];
  }

  byte @Nullable [] key(int row) {
    return keys.get(row);
  }

  /** What is kept of a row's value lies in this array, from {@link #start}. */
  byte[] array(int row) {
    return arrays[row];
  }

  int start(int row) {
    return starts[row];
  }

  /** Of the values as they were read, from one row up to but not including another. */
  int valueBytes(int from, int to) {
    return valueBytesBefore[to] - valueBytesBefore[from];
  }

  /** Of what is kept of those values. */
  int keptBytes(int from, int to) {
    return switch (keep) {
      case VALUE, KEY_AND_VALUE -> valueBytes(from, to);
      case DIGEST -> (to - from) * Integer.BYTES;
      case NOTHING -> 0;
    };
  }

  /** The checkpoint once the rows before {@code row} are written. */
  Checkpoint before(int row, long version) {
    OffsetAndMetadata position =
        row == count ? end : new OffsetAndMetadata(offsets[row - 1] + 1, epoch, "");
    return Checkpoint.at(position, ordinal(row), version);
  }
}
