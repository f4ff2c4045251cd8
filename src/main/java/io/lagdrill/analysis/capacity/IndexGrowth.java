package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.EnvironmentInfo;
import java.util.Optional;

/**
 * How the indexes of the drill's tables grow as a group drains, against Postgres's memory. An index
 * on random values is written all over, so it slows down once it no longer fits.
 *
 * @param bytes the indexes' size when the group had stored {@code rows}
 * @param bufferBytes {@code shared_buffers}, past which pages come from the host's cache
 * @param cacheBytes {@code effective_cache_size}, past which they come from disk
 */
public record IndexGrowth(
    double rows, double bytes, double bytesPerRow, double bufferBytes, double cacheBytes) {
  /**
   * In back-tests, a write took this much longer once none of its index pages was in the buffers.
   */
  private static final double MISS_COST = 0.4;

  /** The cost may be off by this much. An index on rising values misses nothing. */
  private static final double MISS_COST_ERROR = 0.35;

  /**
   * Returns empty unless the group writes to the team's own tables, and their indexes were seen to
   * grow.
   */
  static Optional<IndexGrowth> of(RunView view, String group, SeriesSlice rows) {
    EnvironmentInfo environment = view.stored().environment();
    EnvironmentInfo.Postgres postgres = environment == null ? null : environment.postgres();
    SeriesSlice late = rows.skip(rows.size() / 2);
    double bytesPerRow =
        late.increase(Gauge.POSTGRES_INDEXES.key()) / late.count(GroupTally.Counter.DRAINED, group);
    if (!view.drill().group(group).runsUserSql()
        || postgres == null
        || postgres.bufferBytes() == null
        || postgres.cacheBytes() == null
        || !(bytesPerRow >= 1)) {
      return Optional.empty();
    }
    return Optional.of(
        new IndexGrowth(
            MessageCosts.storedRows(view, group, rows.end()),
            late.max(Gauge.POSTGRES_INDEXES.key()).orElseThrow(),
            bytesPerRow,
            (double) postgres.bufferBytes(),
            (double) Math.max(postgres.bufferBytes(), postgres.cacheBytes())));
  }

  /** Returns the rows at which the indexes have a size. */
  public double rowsAt(double size) {
    return rows + (size - bytes) / bytesPerRow;
  }

  /**
   * Returns the factor by which a write costs more at some rows, for missing the buffers more often
   * than in the run.
   */
  double costFactor(SpeedEstimate estimate, double atRows) {
    return 1
        + (MISS_COST + estimate.slowness() * MISS_COST_ERROR)
            * Math.max(0, missShare(bytes + (atRows - rows) * bytesPerRow) - missShare(bytes));
  }

  /**
   * Returns whether the indexes were already so large in the run that the buffers held under half
   * of them.
   */
  public boolean missMostPages() {
    return missShare(bytes) > 0.5;
  }

  private double missShare(double size) {
    return size <= bufferBytes ? 0 : 1 - bufferBytes / size;
  }

  /**
   * Returns the rows past which the indexes need the disk, or infinity if the run has shown what
   * that costs.
   */
  double rowsUntilDisk() {
    return bytes >= cacheBytes ? Double.POSITIVE_INFINITY : rowsAt(cacheBytes);
  }
}
