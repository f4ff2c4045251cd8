package io.lagdrill.analysis.capacity;

/** What set the pace of a group's drain. */
public enum Bottleneck {
  DATABASE("the database", 0.22),
  BROKER_DISK("the brokers' disks", 0.22),
  FETCH("fetching from the brokers", 0.22),
  CLIENT("lagdrill's own processors", 0.22),
  APPLICATION("your own application", 0.22),
  WORK("the consumers' work", 0.1),
  PARTITIONS("the consumers' work, with no partition to spare", 0.1),
  GUARD("a guard", 0.12),
  MAX_RATE("max_rate", 0.05);

  private final String words;
  private final double doubt;

  Bottleneck(String words, double doubt) {
    this.words = words;
    this.doubt = doubt;
  }

  public String words() {
    return words;
  }

  /**
   * The share by which the speed of another run may differ. A server's changes with checkpoints,
   * caches and neighbours, which a short run does not see; a set pace hardly does.
   */
  double doubt() {
    return doubt;
  }

  /** Whether the group ran as fast as a shared thing let it, so more consumers may not help. */
  boolean saturated() {
    return this == DATABASE || this == BROKER_DISK || this == FETCH || this == CLIENT;
  }
}
