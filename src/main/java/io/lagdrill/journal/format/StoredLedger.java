package io.lagdrill.journal.format;

import java.util.List;

/**
 * The content of {@code ledger.json}: the messages that the brokers acknowledged.
 *
 * @param closed the origins that are known to have sent nothing more
 */
public record StoredLedger(List<Entry> streams, List<Integer> closed) {

  /**
   * The messages of one stream.
   *
   * @param acknowledged the start and the exclusive end of each range of sequence numbers, in turn
   */
  record Entry(StreamKey stream, long sent, List<Long> acknowledged, long bytes) {}

  /** Identifies a stream. The topic is given by its position in the drill file. */
  record StreamKey(int origin, int topic, int partition) {}
}
