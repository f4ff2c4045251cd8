package io.lagdrill.runtime.load;

import io.lagdrill.core.MonotonicClock;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.message.Message;
import io.lagdrill.drill.message.Stamp;
import io.lagdrill.infra.kafka.ProducerSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** One Kafka producer, and how what it sends gets into the book. The sending thread's own. */
class TrackedProducer {
  private static final Duration METADATA_WAIT = Duration.ofSeconds(30);

  final ProducerLedger producerLedger;
  private final Map<String, Object> settings;
  private final Thread sending;
  private volatile KafkaProducer<byte[], byte[]> producer;
  private @Nullable Exception refused;

  /** One message on its way. */
  final class PendingSend implements Callback {
    final ProducerLedger.StreamLedger streamLedger;
    final long sequence;
    final int bytes;
    final long dueNanos;

    private PendingSend(
        ProducerLedger.StreamLedger streamLedger, long sequence, int bytes, long dueNanos) {
      this.streamLedger = streamLedger;
      this.sequence = sequence;
      this.bytes = bytes;
      this.dueNanos = dueNanos;
    }

    @Override
    public void onCompletion(RecordMetadata metadata, @Nullable Exception error) {
      if (error != null && Thread.currentThread() == sending) {
        refused = error;
      } else {
        answered(this, error);
      }
    }
  }

  TrackedProducer(Map<String, Object> settings, ProducerLedger producerLedger, Thread sending) {
    this.settings = settings;
    this.producerLedger = producerLedger;
    this.sending = sending;
    producer = ProducerSettings.connect(settings, sending.getUncaughtExceptionHandler());
  }

  final KafkaProducer<byte[], byte[]> producer() {
    return producer;
  }

  final void reconnect() {
    producer.close(Duration.ZERO);
    producer = ProducerSettings.connect(settings, sending.getUncaughtExceptionHandler());
  }

  /** Learns where the partitions are, so that the first message is not late. */
  void prepare(List<String> topics) {
    topics.forEach(topic -> patiently(() -> producer.partitionsFor(topic)));
  }

  static void patiently(Runnable call) {
    long deadline = System.nanoTime() + METADATA_WAIT.toNanos();
    while (true) {
      try {
        call.run();
        return;
      } catch (RetriableException notYet) {
        if (System.nanoTime() > deadline) {
          throw notYet;
        }
      }
    }
  }

  /** Says whether the message got into the producer's buffer. */
  boolean send(
      String topic, ProducerLedger.StreamLedger streamLedger, Message message, long dueNanos) {
    return offer(topic, streamLedger, message, dueNanos) != null;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the receipt hears the outcome
  final @Nullable PendingSend offer(
      String topic, ProducerLedger.StreamLedger streamLedger, Message message, long dueNanos) {
    long sequence = streamLedger.next.getPlain();
    PendingSend pending = new PendingSend(streamLedger, sequence, message.value().length, dueNanos);
    streamLedger.next.setRelease(sequence + 1);
    try {
      producer.send(
          record(topic, streamLedger.partition, message, producerLedger.origin, sequence, dueNanos),
          pending);
    } catch (RuntimeException e) {
      streamLedger.next.setRelease(sequence);
      throw e;
    }
    Exception error = refused;
    if (error == null) {
      return pending;
    }
    // Refused on this thread, it never entered the buffer, and its number is free again.
    refused = null;
    streamLedger.next.setRelease(sequence);
    if (error instanceof RetriableException) {
      return null;
    }
    throw new DrillException("cannot send to " + topic, error);
  }

  static ProducerRecord<byte[], byte[]> record(
      String topic, Integer partition, Message message, int origin, long sequence, long dueNanos) {
    long dueMillis = MonotonicClock.millis(dueNanos);
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(topic, partition, dueMillis, message.key(), message.value());
    record.headers().add(Stamp.KEY, Stamp.of(origin, sequence, dueMillis, message.crc()));
    return record;
  }

  /** The brokers' answer to a message, on Kafka's thread. */
  void answered(PendingSend pending, @Nullable Exception error) {
    if (error == null) {
      acknowledge(pending);
    } else {
      producerLedger.doubt(error);
    }
  }

  final void acknowledge(PendingSend pending) {
    producerLedger.acknowledge(
        pending.streamLedger, pending.sequence, pending.bytes, pending.dueNanos);
  }

  /**
   * Does what falls due between messages.
   *
   * @param last whether no more are expected for now
   * @return nanoseconds until it has to be called again
   */
  long tend(boolean last) {
    return Long.MAX_VALUE;
  }
}
