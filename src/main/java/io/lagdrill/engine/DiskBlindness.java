package io.lagdrill.engine;

import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Sample;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How long disk protection has gone without a reading that it needs.
 *
 * @param unread what it cannot read, in words; null while it has its readings
 * @param since when the minute began after which the drill aborts
 */
record DiskBlindness(@Nullable String unread, @Nullable Double since) {

  /** The minute starts anew while a fault is in force, since the drill itself may be the cause. */
  static DiskBlindness after(
      @Nullable Double earlier, Optional<String> unread, Sample sample, Timeline timeline) {
    if (unread.isPresent() != (earlier != null)) {
      timeline.add(
          Event.Type.GUARD,
          unread
              .map(what -> "disk protection cannot read " + what + ", and halts what writes there")
              .orElse("disk protection has its readings again"));
    }
    return unread.isEmpty()
        ? new DiskBlindness(null, null)
        : new DiskBlindness(
            unread.get(), earlier == null || sample.faulted() ? sample.elapsed() : earlier);
  }

  /** Why the drill must stop, if it must. */
  Optional<String> abort(Sample sample) {
    return since != null && sample.elapsed() - since + Schedule.HALF_TICK >= Guarding.BLIND_LIMIT
        ? Optional.of("disk protection could not read " + unread + " for a minute")
        : Optional.empty();
  }
}
