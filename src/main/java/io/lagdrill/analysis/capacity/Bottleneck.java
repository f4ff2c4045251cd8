package io.lagdrill.analysis.capacity;

/** The resource or setting that limited a group's drain rate. */
public enum Bottleneck {
  DATABASE,
  /** The database, whose writes took much longer as its tables grew. */
  TABLE_SIZE,
  /** Locks that the group's sessions waited for. */
  LOCKS,
  /** Locks, with transactions that Postgres ended to break deadlocks. */
  DEADLOCKS,
  BROKER_DISK,
  /** A quota of the brokers. */
  QUOTA,
  FETCH,
  /** The processors of lagdrill's own clients. */
  CLIENT,
  /** The user's application, which consumes for an external group. */
  APPLICATION,
  /** The consumers' simulated work, while more consumers could still get partitions. */
  WORK,
  /** The consumers' simulated work, while more consumers would get no partition. */
  PARTITIONS,
  /** One partition, whose consumer went on long after the others had finished. */
  HOT_PARTITION,
  /** A cap below the group's {@code max_rate}, set by a guard or by disk protection. */
  GUARD,
  MAX_RATE;

  /** Returns whether all consumers share this resource, so that adding some may not help. */
  public boolean isSharedResource() {
    return switch (this) {
      case DATABASE, TABLE_SIZE, LOCKS, DEADLOCKS, BROKER_DISK, QUOTA, FETCH, CLIENT -> true;
      case APPLICATION, WORK, PARTITIONS, HOT_PARTITION, GUARD, MAX_RATE -> false;
    };
  }

  public boolean isCap() {
    return this == GUARD || this == MAX_RATE;
  }

  /**
   * Returns whether the group drains in bursts with long waits between, so that only a mean rate
   * says anything.
   */
  boolean isBursty() {
    return isLockContention() || this == QUOTA;
  }

  /** Returns whether the consumers wait for locks, with or without deadlocks. */
  public boolean isLockContention() {
    return this == LOCKS || this == DEADLOCKS;
  }
}
