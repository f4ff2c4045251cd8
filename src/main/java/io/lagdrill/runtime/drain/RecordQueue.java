package io.lagdrill.runtime.drain;

import io.lagdrill.engine.protocol.GroupTally;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;

/** What passes from a consumer's polling thread to its writer: claims to be read, and rows. */
final class RecordQueue {
  private static final int FEWEST_ROWS = 4000;

  private final long limitBytes;
  private final GroupMetrics meter;
  private final Deque<RecordChunk> chunks = new ArrayDeque<>();
  private final List<PartitionLease> unread = new ArrayList<>();

  /** How many of the chunks share each buffer. */
  private final IdentityHashMap<byte[], Integer> sharers = new IdentityHashMap<>();

  private int writtenOfFirst;
  private long bytes;
  private long bufferBytes;
  private int rows;
  private int enoughRows = Integer.MAX_VALUE;

  RecordQueue(long limitBytes, GroupMetrics meter) {
    this.limitBytes = limitBytes;
    this.meter = meter;
  }

  synchronized void add(RecordChunk chunk) {
    chunks.add(chunk);
    rows += chunk.polled;
    bytes += chunk.weight;
    if (sharers.merge(chunk.buffer, 1, Integer::sum) == 1) {
      bufferBytes += chunk.buffer.length;
    }
    notifyAll();
  }

  private void release(RecordChunk chunk) {
    rows -= chunk.polled;
    bytes -= chunk.weight;
    if (sharers.merge(chunk.buffer, -1, Integer::sum) == 0) {
      sharers.remove(chunk.buffer);
      bufferBytes -= chunk.buffer.length;
    }
  }

  /** For the writer to unpack. */
  synchronized List<RecordChunk> packed() {
    return chunks.stream().filter(RecordChunk::isPacked).toList();
  }

  synchronized void ask(PartitionLease lease) {
    unread.add(lease);
    notifyAll();
  }

  /** Claims whose checkpoints are still to be read. */
  synchronized List<PartitionLease> unread() {
    unread.removeIf(lease -> lease.isVoid || lease.written != null);
    return List.copyOf(unread);
  }

  /**
   * Waits a while for room, and says whether there is some. Rows far ahead of the writer would only
   * go cold and burden the collector, so a few batches are enough.
   */
  @SuppressWarnings("WaitNotInLoop") // the caller has other things to do between tries
  synchronized boolean awaitRoom(int batchRows, long millis) throws InterruptedException {
    enoughRows = (int) Math.min(Integer.MAX_VALUE, Math.max(FEWEST_ROWS, 4L * batchRows));
    if (!hasRoom(enoughRows)) {
      wait(millis);
    }
    return hasRoom(enoughRows);
  }

  /**
   * Where most of each fetch was aborted, a few rows keep much memory alive, so fetches have a
   * limit of their own. Any two are allowed, or no batch could span them.
   */
  private boolean hasRoom(int mostRows) {
    return bytes < limitBytes
        && rows < mostRows
        && (bufferBytes < 2 * limitBytes || sharers.size() <= 2);
  }

  /** Waits a while, unless a claim is to be read or, if rows are wanted, there are some. */
  @SuppressWarnings("WaitNotInLoop") // as above
  synchronized void awaitWork(boolean wantsRows, long millis) throws InterruptedException {
    if (unread.isEmpty() && (chunks.isEmpty() || !wantsRows)) {
      wait(millis);
    }
  }

  synchronized void wake() {
    notifyAll();
  }

  synchronized boolean isEmpty() {
    return chunks.isEmpty();
  }

  /**
   * The oldest rows, which stay until {@link #remove} so that a failed write can be tried again.
   */
  synchronized WriteBatch peek(int maxRows, int maxBytes) {
    dropVoid();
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

  /** Removes the batch that {@link #peek} last gave. */
  synchronized void remove(WriteBatch batch) {
    for (WriteBatch.Slice slice : batch.slices()) {
      boolean whole = slice.to() == slice.chunk().count;
      writtenOfFirst = whole ? 0 : slice.to();
      if (whole) {
        release(chunks.remove());
      }
    }
    if (hasRoom(enoughRows / 2)) {
      notifyAll();
    }
  }

  /** Drops the rows of void claims, which someone will read again. Only the writer may call it. */
  synchronized void dropVoid() {
    RecordChunk first = chunks.peek();
    for (Iterator<RecordChunk> each = chunks.iterator(); each.hasNext(); ) {
      RecordChunk chunk = each.next();
      if (chunk.lease.isVoid) {
        int read = chunk.isPacked() ? chunk.polled : chunk.count;
        meter.add(GroupTally.Counter.REDELIVERED, read - (chunk == first ? writtenOfFirst : 0));
        writtenOfFirst = chunk == first ? 0 : writtenOfFirst;
        release(chunk);
        each.remove();
      }
    }
  }
}
