package io.lagdrill.runtime.source;

import io.lagdrill.drill.schema.SchemaFormat;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.ValueFormat;
import io.lagdrill.infra.registry.SchemaRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The latest messages of a topic, decoded.
 *
 * @param failures how many messages could not be decoded, by the reason
 */
public record DecodedTail(
    TopicTail tail,
    SourceDecoder decoder,
    List<DecodedMessage> messages,
    Map<String, Integer> failures) {
  /** A topic can be masked if this share of its messages can. The others are left out. */
  private static final double MIN_DECODED_SHARE = 0.9;

  /** Decodes at most so many of a tail's messages, which are taken evenly from all of it. */
  public static DecodedTail of(
      TopicTail tail, int limit, @Nullable SchemaRegistry registry, @Nullable SchemaFormat schema) {
    List<ConsumerRecord<byte[], byte[]>> all = tail.messages();
    int step = Math.ceilDiv(all.size(), limit);
    List<ConsumerRecord<byte[], byte[]>> some =
        IntStream.iterate(0, i -> i < all.size(), i -> i + step).mapToObj(all::get).toList();
    SourceDecoder decoder = new SourceDecoder(some, registry, schema);
    DecodedTail decoded = new DecodedTail(tail, decoder, new ArrayList<>(), new HashMap<>());
    ValueFormat format = decoder.formats().value();
    for (ConsumerRecord<byte[], byte[]> record : some) {
      try {
        DecodedMessage message = decoder.decode(record);
        // This brings a message of an older schema to the one in which copies are written.
        decoded.messages.add(
            format.type() == null
                ? message
                : new DecodedMessage(
                    message.key(),
                    message.headers(),
                    format.decode(format.encode(message.value())),
                    0,
                    message.sentMicros()));
      } catch (FormatException e) {
        decoded.failures.merge(e.reason(), 1, Integer::sum);
      }
    }
    return decoded;
  }

  public int failed() {
    return failures.values().stream().mapToInt(count -> count).sum();
  }

  /** Returns the share of the messages that were decoded. */
  public double decodedShare() {
    return (double) messages.size() / (messages.size() + failed());
  }

  /**
   * Returns whether the topic is in a format that can be masked. A topic with several types of
   * message is.
   */
  public boolean maskable() {
    return decodedShare() >= MIN_DECODED_SHARE
        || (!messages.isEmpty() && decoder.hasRegisteredValues());
  }

  /** Returns the commonest reason why a message could not be decoded. */
  public String commonestFailure() {
    return failures.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse("");
  }
}
