package io.lagdrill.runtime.fleet;

import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.journal.WorkerRow;
import java.util.function.ToLongFunction;

/** Two tallies of one worker, and the seconds between them on that worker's clock. */
record TallyDelta(Tally before, Tally after, double seconds) {
  static final TallyDelta NONE = new TallyDelta(Tally.NONE, Tally.NONE, 1);

  double perSecond(ToLongFunction<Tally> count) {
    return (count.applyAsLong(after) - count.applyAsLong(before)) / seconds;
  }

  double perSecond(String group, GroupTally.Counter counter) {
    return perSecond(tally -> tally.group(group).count(counter));
  }

  WorkerRow row(double elapsed, String worker, double share) {
    return new WorkerRow(
        elapsed,
        worker,
        share,
        perSecond(tally -> tally.load().acknowledged().messages()),
        perSecond(tally -> tally.load().acknowledged().bytes()),
        perSecond(tally -> tally.load().shortfall()),
        after.groups().keySet().stream()
            .mapToDouble(group -> perSecond(group, GroupTally.Counter.DRAINED))
            .sum(),
        after.cpu());
  }
}
