package io.lagdrill.engine;

import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How long disk protection has gone without a reading that it needs.
 *
 * @param unread what it cannot read, in words; null while it has its readings
 * @param since when the minute began after which the drill aborts
 */
record MissingDiskReading(@Nullable String unread, @Nullable Double since) {

  /** The minute starts anew while a fault is in force, since the drill itself may be the cause. */
  static MissingDiskReading after(
      @Nullable Double earlier,
      Optional<String> unread,
      TickSample sample,
      EventCollector timeline) {
    if (unread.isPresent() != (earlier != null)) {
      timeline.add(
          TimelineEvent.Type.GUARD,
          unread
              .map(what -> "disk protection cannot read " + what + ", and halts what writes there")
              .orElse("disk protection has its readings again"));
    }
    return unread.isEmpty()
        ? new MissingDiskReading(null, null)
        : new MissingDiskReading(
            unread.get(), earlier == null || sample.faulted() ? sample.elapsed() : earlier);
  }

  /** Why the drill must stop, if it must. */
  Optional<String> abort(TickSample sample) {
    return since != null
            && sample.elapsed() - since + PhaseSchedule.HALF_TICK >= GuardEvaluator.BLIND_LIMIT
        ? Optional.of("disk protection could not read " + unread + " for a minute")
        : Optional.empty();
  }
}
