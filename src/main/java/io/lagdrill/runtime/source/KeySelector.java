package io.lagdrill.runtime.source;

import io.lagdrill.drill.message.IdShape;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a share of a topic's messages by their keys, so that a key's messages are all taken or
 * all left. A hash alone would miss the share by far when a few keys have much of the traffic. So
 * the frequent keys of the topic's latest messages are chosen one by one until they make up their
 * part of the share, and the hash takes the rest from the others.
 */
public final class KeySelector {
  /** A key that occurs this often among the latest messages has a known weight. */
  private static final int MIN_FREQUENT_COUNT = 8;

  private final Map<Long, Boolean> frequentKeys = new HashMap<>();
  private final double threshold;
  private final double reached;

  /**
   * Creates a selector from the keys of the topic's latest messages, which are null where there is
   * none.
   */
  public KeySelector(List<byte @Nullable []> keys, double share) {
    Map<Long, Integer> counts = new HashMap<>();
    keys.stream().filter(Objects::nonNull).forEach(key -> counts.merge(hash(key), 1, Integer::sum));
    counts.values().removeIf(count -> count < MIN_FREQUENT_COUNT);
    long frequent = counts.values().stream().mapToLong(count -> count).sum();
    long others = keys.size() - frequent;
    long taken = 0;
    for (long key : counts.keySet().stream().sorted(Long::compareUnsigned).toList()) {
      int count = Objects.requireNonNull(counts.get(key));
      boolean takes =
          taken + count / 2.0 <= share * frequent
              && (taken + count <= share * keys.size() * 1.02 || others == 0);
      frequentKeys.put(key, takes);
      taken += takes ? count : 0;
    }
    threshold =
        share >= 1 || others < share * keys.size() ? share : (share * keys.size() - taken) / others;
    reached = (taken + Math.max(0, threshold) * others) / keys.size();
  }

  /** Returns the share of the latest messages that the chosen keys make up. */
  public double share() {
    return reached;
  }

  private static long hash(byte[] key) {
    return IdShape.scramble(Utils.murmur2(key) ^ ((long) Arrays.hashCode(key) << 32));
  }

  private static double fraction(long hash) {
    return (hash >>> 11) * 0x1.0p-53;
  }

  public boolean takes(ConsumerRecord<byte[], byte[]> record, double level) {
    return takes(record.key(), (record.offset() << 16) + record.partition(), level);
  }

  /**
   * Returns whether a message is taken.
   *
   * @param position tells apart the messages that have no key
   * @param level the part of the share that is wanted now. A lower level takes some of the same
   *     keys.
   */
  boolean takes(byte @Nullable [] key, long position, double level) {
    long hash = key == null ? IdShape.scramble(position) : hash(key);
    Boolean frequent = key == null ? null : frequentKeys.get(hash);
    return (frequent != null ? frequent : fraction(hash) < threshold)
        && fraction(IdShape.scramble(hash)) < level;
  }
}
