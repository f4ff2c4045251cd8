package io.lagdrill.drill;

/** The bytes that Kafka's record format and lagdrill's header add to a message's key and value. */
public final class RecordOverhead {
  /** A record in a large batch pays for its own lengths, its deltas and lagdrill's header. */
  public static final int IN_SHARED_BATCH = 36;

  /**
   * A record alone in its batch also pays for the batch's header. Size limits must allow for this.
   */
  public static final int IN_OWN_BATCH = 128;

  private RecordOverhead() {}
}
