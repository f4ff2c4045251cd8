package io.lagdrill.infra.postgres;

import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * How far a group has written a partition.
 *
 * @param offset the next one to read
 * @param leaderEpoch of the last one read, or -1
 * @param ordinal of the next row
 */
public record Checkpoint(long offset, int leaderEpoch, long ordinal, long version) {

  public static Checkpoint at(OffsetAndMetadata position, long ordinal, long version) {
    return new Checkpoint(position.offset(), position.leaderEpoch().orElse(-1), ordinal, version);
  }

  /** With the epoch, a consumer that seeks here finds out if the log was truncated under it. */
  public OffsetAndMetadata position() {
    return new OffsetAndMetadata(
        offset, leaderEpoch < 0 ? Optional.empty() : Optional.of(leaderEpoch), "");
  }
}
