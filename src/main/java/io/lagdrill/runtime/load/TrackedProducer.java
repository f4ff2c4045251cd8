package io.lagdrill.runtime.load;

import io.lagdrill.core.MonotonicClock;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.message.Message;
import io.lagdrill.drill.message.Stamp;
import io.lagdrill.infra.kafka.ProducerSettings;
import io.lagdrill.infra.kafka.ThrottleMeter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a Kafka producer, stamps each message with its sequence number, and records the outcome in
 * the {@link ProducerLedger}. Only the sending thread may send through it.
 */
class TrackedProducer {
  private static final Duration RETRY_TIMEOUT = Duration.ofSeconds(30);

  final ProducerLedger producerLedger;
  private final Map<String, Object> settings;
  private final Thread sendingThread;
  private volatile KafkaProducer<byte[], byte[]> producer;
  private volatile ThrottleMeter throttleMeter;
  private @Nullable Exception synchronousError;

  /** A message in flight, and the callback that receives its outcome. */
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
      if (error != null && Thread.currentThread() == sendingThread) {
        synchronousError = error;
      } else {
        onResponse(this, error);
      }
    }
  }

  TrackedProducer(
      Map<String, Object> settings, ProducerLedger producerLedger, Thread sendingThread) {
    this.settings = settings;
    this.producerLedger = producerLedger;
    this.sendingThread = sendingThread;
    producer = ProducerSettings.connect(settings, sendingThread.getUncaughtExceptionHandler());
    throttleMeter = ThrottleMeter.of(producer);
  }

  final KafkaProducer<byte[], byte[]> producer() {
    return producer;
  }

  final double throttledShare() {
    return throttleMeter.recentShare();
  }

  final void reconnect() {
    producer.close(Duration.ZERO);
    producer = ProducerSettings.connect(settings, sendingThread.getUncaughtExceptionHandler());
    throttleMeter = ThrottleMeter.of(producer);
  }

  /** Fetches the topics' metadata, so that the first message is not late. */
  void prepare(List<String> topics) {
    topics.forEach(topic -> withRetries(() -> producer.partitionsFor(topic)));
  }

  static void withRetries(Runnable call) {
    long deadline = System.nanoTime() + RETRY_TIMEOUT.toNanos();
    while (true) {
      try {
        call.run();
        return;
      } catch (RetriableException e) {
        if (System.nanoTime() > deadline) {
          throw e;
        }
      }
    }
  }

  /** Sends a message, and returns whether it entered the producer's buffer. */
  boolean send(
      String topic, ProducerLedger.StreamLedger streamLedger, Message message, long dueNanos) {
    return offer(topic, streamLedger, message, dueNanos) != null;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the callback receives the outcome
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
    Exception error = synchronousError;
    if (error == null) {
      return pending;
    }
    // A send that fails on this thread never entered the buffer, so its sequence is reused.
    synchronousError = null;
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
    for (Message.Header header : message.headers()) {
      record.headers().add(header.name(), header.value());
    }
    record.headers().add(Stamp.KEY, Stamp.of(origin, sequence, dueMillis, message.crc()));
    return record;
  }

  /** Handles the brokers' response to a message, on Kafka's I/O thread. */
  void onResponse(PendingSend pending, @Nullable Exception error) {
    if (error == null) {
      acknowledge(pending);
    } else {
      producerLedger.recordFailure(error);
    }
  }

  final void acknowledge(PendingSend pending) {
    producerLedger.acknowledge(
        pending.streamLedger, pending.sequence, pending.bytes, pending.dueNanos);
  }

  /**
   * Commits the open transaction if it is due. A producer without transactions does nothing.
   *
   * @param idle whether no more messages are expected for now, which makes a commit due
   * @return the nanoseconds until this has to be called again
   */
  long commitIfDue(boolean idle) {
    return Long.MAX_VALUE;
  }
}
