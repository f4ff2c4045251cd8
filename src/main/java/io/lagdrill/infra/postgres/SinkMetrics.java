package io.lagdrill.infra.postgres;

import io.lagdrill.engine.protocol.GroupTally;

/** Receives the measurements of a group's writes, from many threads at once. */
public interface SinkMetrics {
  void add(GroupTally.Counter counter, long amount);

  /** Records how long a writer waited for a connection. */
  void recordPoolWait(long nanos);

  /** Records how long a transaction took, whether or not it succeeded. */
  void recordWriteLatency(long nanos);
}
