package io.lagdrill.drill.message;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.NumberRange;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/**
 * Hands out numbers that no other message of a run has in the same field. Each start of each
 * process has a lane of its own. The lanes begin at a point that depends on the run, so the ids of
 * two runs rarely meet.
 *
 * <p>A wide number has 16 digits, which a JavaScript consumer still reads exactly. A narrow one has
 * 10 and fits 32 bits.
 */
public final class IdSpace {
  static final NumberRange WIDE = new NumberRange(1L << 52, (1L << 53) - 1);
  static final NumberRange NARROW = new NumberRange(1L << 30, (1L << 31) - 1);

  private static final int STARTS_OF_EACH_PROCESS = 8;
  private static final int WIDE_LANES = 1 << 16;

  /** The narrow numbers that one start of a run has for each field, over all of its processes. */
  public static final long NARROW_IDS = NARROW.size() / STARTS_OF_EACH_PROCESS;

  private final String run;
  private final int narrowLanes;
  private final IntSupplier lane;
  private final Map<String, AtomicLong> counters = new ConcurrentHashMap<>();

  /**
   * Creates the space of one process. {@code lane} counts the run's earlier starts of any process.
   */
  public IdSpace(String run, int workers, IntSupplier lane) {
    this.run = run;
    this.lane = lane;
    narrowLanes = STARTS_OF_EACH_PROCESS * Math.max(1, workers);
  }

  /** Returns a space for messages that are only measured. */
  public static IdSpace forTrial() {
    return new IdSpace("", 0, () -> 0);
  }

  /** Returns the numbers of one field, which any thread may draw. */
  LongSupplier numbers(String field, boolean narrow) {
    AtomicLong counter = counters.computeIfAbsent(field, _ -> new AtomicLong());
    NumberRange range = narrow ? NARROW : WIDE;
    int lanes = narrow ? narrowLanes : WIDE_LANES;
    long laneSize = range.size() / lanes;
    long start =
        UUID.nameUUIDFromBytes((run + field).getBytes(StandardCharsets.UTF_8))
            .getLeastSignificantBits();
    return () -> {
      long index = counter.getAndIncrement();
      int own = lane.getAsInt();
      if (index >= laneSize || own >= lanes) {
        throw new DrillException(
            "%s has used up its 32-bit ids, of which each of %d starts of a process gets %s"
                .formatted(field, lanes, HumanFormat.exact(laneSize)));
      }
      return range.low() + ((start + own * laneSize + index) & (range.size() - 1));
    };
  }
}
