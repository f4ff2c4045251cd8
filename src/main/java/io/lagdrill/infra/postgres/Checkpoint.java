package io.lagdrill.infra.postgres;

import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * Records how far a group has written a partition.
 *
 * @param offset the next offset to read
 * @param leaderEpoch the leader epoch of the last record read, or -1 if it is unknown
 * @param ordinal the ordinal of the next row
 * @param version the number of times that the checkpoint has advanced, for optimistic locking
 */
public record Checkpoint(long offset, int leaderEpoch, long ordinal, long version) {

  public static Checkpoint at(OffsetAndMetadata position, long ordinal, long version) {
    return new Checkpoint(position.offset(), position.leaderEpoch().orElse(-1), ordinal, version);
  }

  /** Returns the position to seek to. Its epoch lets the consumer detect a truncated log. */
  public OffsetAndMetadata position() {
    return new OffsetAndMetadata(
        offset, leaderEpoch < 0 ? Optional.empty() : Optional.of(leaderEpoch), "");
  }
}
