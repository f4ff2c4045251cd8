package io.lagdrill.analysis.capacity;

/** The resource or setting that limited a group's drain rate. */
public enum Bottleneck {
  DATABASE(0.22),
  BROKER_DISK(0.22),
  FETCH(0.22),
  /** The processors of lagdrill's own clients. */
  CLIENT(0.22),
  /** The user's application, which consumes for an external group. */
  APPLICATION(0.22),
  /** The consumers' simulated work, while more consumers could still get partitions. */
  WORK(0.1),
  /** The consumers' simulated work, while every partition already has its own consumer. */
  PARTITIONS(0.1),
  /** A cap below the group's {@code max_rate}, set by a guard or by disk protection. */
  GUARD(0.12),
  MAX_RATE(0.05);

  private final double uncertainty;

  Bottleneck(double uncertainty) {
    this.uncertainty = uncertainty;
  }

  /**
   * Returns the share by which another run's rate may differ. A server's speed changes with
   * checkpoints, caches and other tenants, which a short run does not see. A configured rate hardly
   * changes.
   */
  public double uncertainty() {
    return uncertainty;
  }

  /** Returns whether all consumers share this resource, so that adding some may not help. */
  public boolean isSharedResource() {
    return this == DATABASE || this == BROKER_DISK || this == FETCH || this == CLIENT;
  }
}
