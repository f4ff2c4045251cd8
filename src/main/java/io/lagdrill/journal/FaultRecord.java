package io.lagdrill.journal;

import org.jspecify.annotations.Nullable;

/**
 * One occurrence of a fault. It is written before the fault is done, and again whenever more is
 * known.
 *
 * @param number counts the run's occurrences from 1
 * @param fault its position in the drill file
 * @param target the group or broker that it hit, if it has one
 * @param undone null while its undo is owed
 * @param failure why it did not take effect, if it did not
 * @param process the one that a `command` started
 */
public record FaultRecord(
    int number,
    int fault,
    @Nullable String target,
    double begun,
    @Nullable Double undone,
    @Nullable String failure,
    @Nullable Started process) {
  /** A process. The time tells it from a later one with the same id. */
  public record Started(long pid, long epochMillis) {}

  public FaultRecord(
      int number, int fault, @Nullable String target, double begun, @Nullable Double undone) {
    this(number, fault, target, begun, undone, null, null);
  }

  public FaultRecord undoneAt(double elapsed) {
    return new FaultRecord(number, fault, target, begun, elapsed, failure, process);
  }

  public FaultRecord failed(String why) {
    return new FaultRecord(number, fault, target, begun, undone, why, process);
  }

  public FaultRecord with(Started started) {
    return new FaultRecord(number, fault, target, begun, undone, failure, started);
  }
}
