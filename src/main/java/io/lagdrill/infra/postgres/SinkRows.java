package io.lagdrill.infra.postgres;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive messages of one partition, which a sink reads by row number. No object is created for
 * a row, and the values stay in the arrays that the Kafka client fetched them into.
 */
public interface SinkRows {
  /** The rows of a chunk from {@code from} up to but not including {@code to}. */
  interface Slice {
    SinkRows chunk();

    int from();

    int to();
  }

  /** Returns the topic's position in the drill file, from 0. */
  int topicIndex();

  int partition();

  long offset(int row);

  /** Returns the row's position among all rows that the group has written from this partition. */
  long ordinal(int row);

  // These four are the fields of the message's Stamp.

  int origin(int row);

  long sequence(int row);

  long dueMillis(int row);

  int checksum(int row);

  /** Returns the message's key. Keys are available only to a sink that runs the user's SQL. */
  byte @Nullable [] key(int row);

  /** Returns the array that holds the value to store, which may be a digest of the message's. */
  byte[] valueArray(int row);

  int valueStart(int row);

  int valueLength(int row);

  default byte[] copyOfValue(int row) {
    int start = valueStart(row);
    return Arrays.copyOfRange(valueArray(row), start, start + valueLength(row));
  }
}
