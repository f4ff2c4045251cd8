package io.lagdrill.engine;

import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tracks how long disk protection has been without a reading that it requires.
 *
 * @param description a description of the missing reading, or null if none is missing
 * @param since the start of the minute after which the drill aborts
 */
record MissingDiskReading(@Nullable String description, @Nullable Double since) {

  /**
   * Returns the state after a tick. The minute restarts while a fault is in force, because the
   * fault may be what blocks the reading.
   */
  static MissingDiskReading after(
      @Nullable Double previousSince,
      Optional<String> unread,
      TickSample sample,
      EventCollector timeline) {
    if (unread.isPresent() != (previousSince != null)) {
      timeline.add(
          TimelineEvent.Type.GUARD,
          unread
              .map(what ->
                  "disk protection cannot read " + what + ", so it halts the writes to that disk")
              .orElse("disk protection has its readings again"));
    }
    return unread.isEmpty()
        ? new MissingDiskReading(null, null)
        : new MissingDiskReading(
            unread.get(),
            previousSince == null || sample.faultActive() ? sample.elapsed() : previousSince);
  }

  /** Returns the reason to abort the drill, if the minute has passed. */
  Optional<String> abortReason(TickSample sample) {
    return since != null
            && sample.elapsed() - since + PhaseSchedule.HALF_TICK
                >= GuardEvaluator.BLIND_TIMEOUT_SECONDS
        ? Optional.of("disk protection could not read " + description + " for a minute")
        : Optional.empty();
  }
}
