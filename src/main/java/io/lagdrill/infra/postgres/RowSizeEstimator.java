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
 * What a message takes in a sink's table. It lays a sample of rows out on pages as Postgres does,
 * because the space left at the end of each page comes to a third of the table at some sizes.
 */
public final class RowSizeEstimator {
  private static final int PAGE = 8192;
  private static final int PAGE_HEADER = 24;
  private static final int LINE_POINTER = 4;

  /** A tuple's header and the columns before the value. */
  private static final int ROW_HEAD = 24 + 36;

  private static final int DIGEST = 4;
  private static final int LONGEST_SHORT_VALUE = 126;
  private static final int LONGEST_INLINE_ROW = 2032;
  private static final int TOAST_POINTER = 18;
  private static final int CHUNK = 1996;
  private static final int CHUNK_HEAD = 24 + 12;
  private static final double CHUNK_INDEX_ENTRY = 20 / 0.9;

  /** Each partition's stream ascends on its own, which leaves leaf pages part empty. */
  private static final double KEY_INDEX_ENTRY = 28 / 0.8;

  /** What a row takes beside its value, with its entry in the primary key. */
  public static final int ROW_OVERHEAD = ROW_HEAD + LINE_POINTER + (int) KEY_INDEX_ENTRY;

  private RowSizeEstimator() {}

  /** A prefilled row has no value. */
  public static double prefilled(SinkSpec sink) {
    return (ROW_HEAD + 4 + LINE_POINTER + index(sink)) * sink.prefill();
  }

  private static double index(SinkSpec sink) {
    return sink.mode().storage() == SinkMode.Storage.UNKEYED_TABLE ? 0 : KEY_INDEX_ENTRY;
  }

  /** Fills one page after another. */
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

  public static double of(SinkSpec sink, SizeMix sizes) {
    return index(sink)
        + stored(
            sink.payload() == SinkSpec.Payload.DIGEST
                ? new SizeMix(List.of(new SizeMix.Entry(DIGEST, 1)))
                : sizes);
  }

  private static double stored(SizeMix sizes) {
    int rows = (int) Math.max(20, Math.min(1000, 32 * Bytes.MB / sizes.meanBytes()));
    List<Integer> sample = new ArrayList<>();
    for (SizeMix.Entry entry : sizes.entries()) {
      sample.addAll(Collections.nCopies((int) Math.ceil(entry.share() * rows), entry.bytes()));
    }
    Collections.shuffle(sample, new Random(1));
    Pages heap = new Pages();
    Pages toast = new Pages();
    long chunks = 0;
    double plain = 0;
    for (int value : sample) {
      plain += ROW_HEAD + value;
      int row = ROW_HEAD + value + (value <= LONGEST_SHORT_VALUE ? 1 : 4);
      heap.add(row <= LONGEST_INLINE_ROW ? row : ROW_HEAD + TOAST_POINTER);
      for (int left = value; row > LONGEST_INLINE_ROW && left > 0; left -= CHUNK) {
        toast.add(CHUNK_HEAD + Math.min(left, CHUNK));
        chunks++;
      }
    }
    return (heap.bytes() + toast.bytes() + chunks * CHUNK_INDEX_ENTRY)
        / plain
        * (ROW_HEAD + sizes.meanBytes());
  }
}
