package io.lagdrill.analysis.capacity;

/**
 * How one group fared in a recovery on the model.
 *
 * @param seconds its time, which is infinite if it never catches up
 * @param drained the messages that it drained in that time
 * @param stepped whether a step slowed it
 * @param throttled whether a guard held the drain back
 */
record SimulatedRecovery(
    double seconds, double drained, double peakLag, boolean stepped, boolean throttled) {
  SimulatedRecovery withSeconds(double newSeconds) {
    return new SimulatedRecovery(newSeconds, drained, peakLag, stepped, throttled);
  }
}
