package io.lagdrill.core.signal;

import java.util.Locale;

/** A measurement that disk protection and the analysis need, but that guards cannot use. */
public enum Gauge {
  /** Counts the bytes of the run's topics on all brokers, replicas included. */
  KAFKA_WRITTEN,
  /**
   * Estimates the bytes that the Kafka canaries have written, which are not in {@link
   * #KAFKA_WRITTEN}.
   */
  KAFKA_CANARIES,
  /** Counts the bytes of the run's tables and indexes. */
  POSTGRES_WRITTEN,
  /** Counts the part of {@link #POSTGRES_WRITTEN} that is indexes. */
  POSTGRES_INDEXES,
  /** Counts the pages of the run's tables and indexes that statements have touched. */
  POSTGRES_PAGES,
  /** Counts the checkpoints that Postgres has begun since its statistics were reset. */
  POSTGRES_CHECKPOINTS,
  /** Counts the vacuums that are running on the server. */
  POSTGRES_VACUUMS,
  /** Estimates the bytes added since {@link #KAFKA_WRITTEN} was last read. */
  KAFKA_SINCE_READ,
  /** Estimates the bytes added since {@link #POSTGRES_WRITTEN} was last read. */
  POSTGRES_SINCE_READ,
  /** Estimates the bytes that one more message adds to {@link #KAFKA_WRITTEN}. */
  KAFKA_PER_MESSAGE,
  /** Estimates the bytes that one more stored message adds to {@link #POSTGRES_WRITTEN}. */
  POSTGRES_PER_MESSAGE,
  /**
   * Counts the seconds for which lagdrill's process was paused. Without a pause there is no
   * reading.
   */
  STALL,
  /** Counts the free bytes on the sandbox's volume. */
  SANDBOX_FREE,
  /** Counts the free bytes on the fullest broker volume. */
  BROKER_FREE,
  /** Gives the mean compressed size of the producers' batches, in bytes. */
  BATCH_BYTES,
  /** Gives the share of time that consumers with partitions spend in the database. */
  WRITE_BUSY;

  public String key() {
    return "gauge." + name().toLowerCase(Locale.ROOT);
  }

  public String key(String group) {
    return key() + "." + group;
  }
}
