package io.lagdrill.journal;

import org.jspecify.annotations.Nullable;

/**
 * One occurrence of a fault. It is written to the journal before the fault is injected, and again
 * whenever more is known.
 *
 * @param number the number of this occurrence in the run, starting at 1
 * @param fault the fault's position in the drill file
 * @param target the group or broker that the fault affects, if any
 * @param begun when the fault began, on the drill's clock
 * @param undone when the fault was undone, or null if it may still be in force
 * @param failure why the fault did not take effect, or null if it did
 * @param process the process that a {@code command} fault started
 */
public record FaultRecord(
    int number,
    int fault,
    @Nullable String target,
    double begun,
    @Nullable Double undone,
    @Nullable String failure,
    @Nullable ProcessId process) {
  /** Identifies a process. Its start time distinguishes it from a later one with the same id. */
  public record ProcessId(long pid, long epochMillis) {}

  public FaultRecord(
      int number, int fault, @Nullable String target, double begun, @Nullable Double undone) {
    this(number, fault, target, begun, undone, null, null);
  }

  public FaultRecord undoneAt(double elapsed) {
    return new FaultRecord(number, fault, target, begun, elapsed, failure, process);
  }

  public FaultRecord failed(String reason) {
    return new FaultRecord(number, fault, target, begun, undone, reason, process);
  }

  public FaultRecord with(ProcessId started) {
    return new FaultRecord(number, fault, target, begun, undone, failure, started);
  }
}
