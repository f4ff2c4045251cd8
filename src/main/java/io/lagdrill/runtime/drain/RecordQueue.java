package io.lagdrill.runtime.drain;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;

/**
 * A bounded queue from a consumer's polling thread to its writing thread. It carries chunks of
 * records, and requests to read the checkpoints of new leases.
 */
final class RecordQueue {
  private static final int MIN_ROW_LIMIT = 4000;

  private final long limitBytes;

  private final Deque<RecordChunk> chunks = new ArrayDeque<>();
  private final List<PartitionLease> awaitingCheckpoint = new ArrayList<>();

  /** Counts the queued chunks that share each fetch buffer. */
  private final IdentityHashMap<byte[], Integer> bufferRefCounts = new IdentityHashMap<>();

  /** The number of rows of the first chunk that have been written already. */
  private int writtenOfFirst;

  private long bytes;
  private long bufferBytes;
  private int rows;
  private int rowLimit = Integer.MAX_VALUE;

  RecordQueue(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  synchronized void add(RecordChunk chunk) {
    chunks.add(chunk);
    rows += chunk.polled;
    bytes += chunk.heapBytes;
    if (bufferRefCounts.merge(chunk.fetchBuffer, 1, Integer::sum) == 1) {
      bufferBytes += chunk.fetchBuffer.length;
    }
    notifyAll();
  }

  private void release(RecordChunk chunk) {
    rows -= chunk.polled;
    bytes -= chunk.heapBytes;
    if (bufferRefCounts.merge(chunk.fetchBuffer, -1, Integer::sum) == 0) {
      bufferRefCounts.remove(chunk.fetchBuffer);
      bufferBytes -= chunk.fetchBuffer.length;
    }
  }

  /** Returns the chunks that the writing thread has yet to unpack. */
  synchronized List<RecordChunk> packed() {
    return chunks.stream().filter(RecordChunk::isPacked).toList();
  }

  synchronized void requestCheckpoint(PartitionLease lease) {
    awaitingCheckpoint.add(lease);
    notifyAll();
  }

  /** Returns the leases whose checkpoints have yet to be read. */
  synchronized List<PartitionLease> awaitingCheckpoint() {
    awaitingCheckpoint.removeIf(lease -> lease.invalid || lease.written != null);
    return List.copyOf(awaitingCheckpoint);
  }

  /**
   * Waits for room, and returns whether there is any. The queue holds only a few batches, because
   * more rows would fall out of the CPU's cache and burden the garbage collector.
   */
  @SuppressWarnings("WaitNotInLoop") // the caller has other things to do between tries
  synchronized boolean awaitRoom(int batchRows, long timeoutMillis) throws InterruptedException {
    rowLimit = (int) Math.min(Integer.MAX_VALUE, Math.max(MIN_ROW_LIMIT, 4L * batchRows));
    if (!hasRoom(rowLimit)) {
      wait(timeoutMillis);
    }
    return hasRoom(rowLimit);
  }

  /**
   * If most of each fetch was aborted, a few rows keep much memory alive, so fetch buffers have a
   * limit of their own. Two buffers of any size are allowed, so that a batch can span two fetches.
   */
  private boolean hasRoom(int maxRows) {
    return bytes < limitBytes
        && rows < maxRows
        && (bufferBytes < 2 * limitBytes || bufferRefCounts.size() <= 2);
  }

  /** Waits for a checkpoint request or, if {@code wantsRows} is true, for rows. */
  @SuppressWarnings("WaitNotInLoop") // as above
  synchronized void awaitWork(boolean wantsRows, long timeoutMillis) throws InterruptedException {
    if (awaitingCheckpoint.isEmpty() && (chunks.isEmpty() || !wantsRows)) {
      wait(timeoutMillis);
    }
  }

  synchronized void wake() {
    notifyAll();
  }

  synchronized boolean isEmpty() {
    return chunks.isEmpty();
  }

  /**
   * Returns the oldest rows. They stay queued until {@link #remove}, so that a failed write can be
   * retried.
   */
  synchronized WriteBatch peek(int maxRows, int maxBytes) {
    dropInvalid();
    List<WriteBatch.Slice> slices = new ArrayList<>();
    int taken = 0;
    int size = 0;
    int from = writtenOfFirst;
    for (RecordChunk chunk : chunks) {
      if (chunk.isPacked()) {
        break;
      }
      int to = from + Math.min(chunk.count - from, maxRows - taken);
      if (size + chunk.keptBytes(from, to) > maxBytes) {
        to = from + 1;
        while (size + chunk.keptBytes(from, to) < maxBytes) {
          to++;
        }
      }
      slices.add(new WriteBatch.Slice(chunk, from, to));
      taken += to - from;
      size += chunk.keptBytes(from, to);
      if (taken >= maxRows || size >= maxBytes) {
        break;
      }
      from = 0;
    }
    return new WriteBatch(slices, taken);
  }

  /** Removes the batch that {@link #peek} last returned. */
  synchronized void remove(WriteBatch batch) {
    for (WriteBatch.Slice slice : batch.slices()) {
      boolean whole = slice.to() == slice.chunk().count;
      writtenOfFirst = whole ? 0 : slice.to();
      if (whole) {
        release(chunks.remove());
      }
    }
    if (hasRoom(rowLimit / 2)) {
      notifyAll();
    }
  }

  /** Drops the rows of invalid leases, which will be fetched again. */
  private void dropInvalid() {
    RecordChunk first = chunks.peek();
    for (Iterator<RecordChunk> each = chunks.iterator(); each.hasNext(); ) {
      RecordChunk chunk = each.next();
      if (chunk.lease.invalid) {

        writtenOfFirst = chunk == first ? 0 : writtenOfFirst;
        release(chunk);
        each.remove();
      }
    }
  }
}
