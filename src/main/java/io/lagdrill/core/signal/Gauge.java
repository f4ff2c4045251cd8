package io.lagdrill.core.signal;

import java.util.Locale;

/** Readings that are no signals for guards, but that disk protection and the analysis need. */
public enum Gauge {
  /** Bytes of the run's topics on all brokers, replicas included. */
  KAFKA_WRITTEN,
  /** Bytes of the run's tables and indexes. */
  POSTGRES_WRITTEN,
  /** What the messages since the reading of {@link #KAFKA_WRITTEN} are expected to have added. */
  KAFKA_SINCE_READ,
  /** The same for {@link #POSTGRES_WRITTEN}. */
  POSTGRES_SINCE_READ,
  /** What one more message is expected to add to {@link #KAFKA_WRITTEN}. */
  KAFKA_PER_MESSAGE,
  /** What one more message that a group stores is expected to add to {@link #POSTGRES_WRITTEN}. */
  POSTGRES_PER_MESSAGE,
  /** Seconds for which lagdrill's own process stood still; there is no reading if it did not. */
  STALL,
  /** Free bytes on the volume under the sandbox. */
  SANDBOX_FREE,
  /** Free bytes on the fullest broker volume. */
  BROKER_FREE,
  /** Mean compressed bytes of a batch that the producers sent. */
  BATCH_BYTES,
  /** Time that consumers with partitions spend in the database, as a share. */
  WRITE_BUSY;

  public String key() {
    return "gauge." + name().toLowerCase(Locale.ROOT);
  }

  public String key(String group) {
    return key() + "." + group;
  }
}
