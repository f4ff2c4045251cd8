package io.lagdrill.infra.postgres;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.SinkMode;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.SizeMix;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Estimates the bytes that a message takes in a group's built-in table. It lays a sample of rows
 * out on pages as Postgres does, because the space left at the end of each page comes to a third of
 * the table at some sizes.
 */
public final class RowSizeEstimator {
  // All sizes are in bytes.
  private static final int PAGE = 8192;
  private static final int PAGE_HEADER = 24;
  private static final int LINE_POINTER = 4;

  private static final int TUPLE_HEADER = 24;

  /** The tuple header and the columns before the value. */
  private static final int ROW_HEADER = TUPLE_HEADER + SinkColumn.fixedBytes();

  private static final int DIGEST = 4;
  private static final int MAX_SHORT_VALUE = 126;
  private static final int MAX_INLINE_ROW = 2032;
  private static final int TOAST_POINTER = 18;
  private static final int TOAST_CHUNK = 1996;
  private static final int TOAST_CHUNK_HEADER = TUPLE_HEADER + 12;
  private static final double TOAST_INDEX_ENTRY = 20 / 0.9;

  /** Each stream's keys ascend separately, which leaves the index's leaf pages partly empty. */
  private static final double KEY_INDEX_ENTRY = 28 / 0.8;

  /** The bytes that a row takes apart from its value, including its entry in the primary key. */
  public static final int ROW_OVERHEAD_BYTES = ROW_HEADER + LINE_POINTER + (int) KEY_INDEX_ENTRY;

  private RowSizeEstimator() {}

  /** Returns the total bytes of the sink's prefilled rows, which have no value. */
  public static double prefillBytes(SinkSpec sink) {
    return (ROW_HEADER + 4 + LINE_POINTER + indexBytes(sink)) * sink.prefill();
  }

  private static double indexBytes(SinkSpec sink) {
    return sink.mode().storage() == SinkMode.Storage.UNKEYED_TABLE ? 0 : KEY_INDEX_ENTRY;
  }

  /** Counts the space that tuples take when they fill one page after another. */
  private static final class Pages {
    private long full;
    private int used = PAGE_HEADER;

    void add(int tuple) {
      int space = (tuple + 7) / 8 * 8 + LINE_POINTER;
      if (used + space > PAGE) {
        full++;
        used = PAGE_HEADER;
      }
      used += space;
    }

    double bytes() {
      return (double) full * PAGE + used - PAGE_HEADER;
    }
  }

  /** Returns the mean bytes of a row, including TOAST and the index. */
  public static double bytesPerRow(SinkSpec sink, SizeMix sizes) {
    return indexBytes(sink)
        + tableBytes(
            sink.payload() == SinkSpec.Payload.DIGEST
                ? new SizeMix(List.of(new SizeMix.Entry(DIGEST, 1)))
                : sizes);
  }

  private static double tableBytes(SizeMix sizes) {
    int rows = (int) Math.max(20, Math.min(1000, 32 * Bytes.MB / sizes.meanBytes()));
    List<Integer> sample = new ArrayList<>();
    for (SizeMix.Entry entry : sizes.entries()) {
      sample.addAll(Collections.nCopies((int) Math.ceil(entry.share() * rows), entry.bytes()));
    }
    Collections.shuffle(sample, new Random(1));
    Pages heap = new Pages();
    Pages toast = new Pages();
    long chunks = 0;
    double unpadded = 0;
    for (int value : sample) {
      unpadded += ROW_HEADER + value;
      int row = ROW_HEADER + value + (value <= MAX_SHORT_VALUE ? 1 : 4);
      heap.add(row <= MAX_INLINE_ROW ? row : ROW_HEADER + TOAST_POINTER);
      for (int left = value; row > MAX_INLINE_ROW && left > 0; left -= TOAST_CHUNK) {
        toast.add(TOAST_CHUNK_HEADER + Math.min(left, TOAST_CHUNK));
        chunks++;
      }
    }
    return (heap.bytes() + toast.bytes() + chunks * TOAST_INDEX_ENTRY)
        / unpadded
        * (ROW_HEADER + sizes.meanBytes());
  }
}
