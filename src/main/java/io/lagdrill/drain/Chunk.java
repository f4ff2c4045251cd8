package io.lagdrill.drain;

import io.lagdrill.protocol.Stamp;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/** Messages of one partition and one leader epoch, ready to be written. */
final class Chunk {
  final Claim claim;

  /** Where the partition stands once all of them are written: past any markers that follow. */
  private final OffsetAndMetadata end;

  private final long firstOrdinal;
  private final long[] offsets;
  private final long[] dueMillis;
  private final int[] valueBytes;
  private final int[] starts;
  private final List<byte @Nullable []> keys = new ArrayList<>();
  private long keyBytes;
  private final Optional<Integer> epoch;
  final ByteBuffer rows;
  int count;
  int corrupt;

  /** What the rows keep of each value. */
  enum Keep {
    VALUE,
    /** For the team's own statement. */
    KEY_AND_VALUE,
    DIGEST,
    /** No rows are made at all. */
    NOTHING
  }

  /** Records without a stamp are not the drill's, and are passed over. */
  Chunk(
      Claim claim,
      List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
      OffsetAndMetadata end,
      Keep keep) {
    this.claim = claim;
    this.end = end;
    firstOrdinal = claim.nextOrdinal;
    epoch = records.isEmpty() ? Optional.empty() : records.get(0).leaderEpoch();
    offsets = new long[records.size()];
    dueMillis = new long[records.size()];
    valueBytes = new int[records.size()];
    starts = new int[records.size() + 1];
    rows = ByteBuffer.allocate(room(records, keep));
    for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
      byte[] stamp = Stamped.stampOf(record);
      if (stamp != null) {
        add(stamp, record.offset(), record.value(), keep);
        if (keep == Keep.KEY_AND_VALUE) {
          keys.add(copy(record.key()));
          keyBytes += 24L + record.serializedKeySize();
        }
      }
    }
    claim.nextOrdinal += count;
    claim.nextOffset = end.offset();
  }

  private static byte @Nullable [] copy(@Nullable ByteBuffer key) {
    return key == null ? null : ByteBuffer.allocate(key.remaining()).put(key).array();
  }

  private static int room(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, Keep keep) {
    return switch (keep) {
      case NOTHING -> 0;
      case DIGEST -> records.size() * (Row.HEAD + Integer.BYTES);
      case VALUE, KEY_AND_VALUE -> {
        int bytes = records.size() * Row.HEAD;
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
          bytes += Math.max(0, record.serializedValueSize());
        }
        yield bytes;
      }
    };
  }

  private void add(byte[] stamp, long offset, ByteBuffer value, Keep keep) {
    offsets[count] = offset;
    dueMillis[count] = Stamp.dueMillis(stamp);
    valueBytes[count] = value.remaining();
    if (keep == Keep.VALUE || keep == Keep.KEY_AND_VALUE) {
      Row.put(rows, stamp, offset, firstOrdinal + count, claim, value.remaining());
      rows.put(value);
    } else if (keep == Keep.DIGEST) {
      Row.put(rows, stamp, offset, firstOrdinal + count, claim, Integer.BYTES);
      rows.putInt(Stamp.crc(value));
    } else if (!Stamp.matches(stamp, value)) {
      corrupt++;
    }
    starts[++count] = rows.position();
  }

  /** Where a row begins in {@link #rows}; for {@link #count}, where the last one ends. */
  int start(int row) {
    return starts[row];
  }

  byte[] bytes() {
    return rows.array();
  }

  byte @Nullable [] key(int row) {
    return keys.get(row);
  }

  long dueMillis(int row) {
    return dueMillis[row];
  }

  int valueBytes(int row) {
    return valueBytes[row];
  }

  /** Memory that it holds. */
  long weight() {
    return rows.capacity() + keyBytes + 24L * offsets.length + 128;
  }

  /** The checkpoint once the rows before {@code row} are written. */
  Checkpoint before(int row, long version) {
    OffsetAndMetadata position =
        row == count ? end : new OffsetAndMetadata(offsets[row - 1] + 1, epoch, "");
    return Checkpoint.at(position, firstOrdinal + row, version);
  }
}
