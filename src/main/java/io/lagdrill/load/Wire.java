package io.lagdrill.load;

import io.lagdrill.error.Failure;
import io.lagdrill.message.Message;
import io.lagdrill.protocol.Monotonic;
import io.lagdrill.protocol.Stamp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** One Kafka producer, and how what it sends gets into the book. The sending thread's own. */
class Wire {
  private static final Duration METADATA_WAIT = Duration.ofSeconds(30);

  final Book book;
  private final Map<String, Object> settings;
  private final Thread sending;
  private volatile KafkaProducer<byte[], byte[]> producer;
  private @Nullable Exception refused;

  /** One message on its way. */
  final class Receipt implements Callback {
    final Book.Page page;
    final long sequence;
    final int bytes;
    final long dueNanos;

    private Receipt(Book.Page page, long sequence, int bytes, long dueNanos) {
      this.page = page;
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

  Wire(Map<String, Object> settings, Book book, Thread sending) {
    this.settings = settings;
    this.book = book;
    this.sending = sending;
    producer = connect(settings, sending);
  }

  private static KafkaProducer<byte[], byte[]> connect(
      Map<String, Object> settings, Thread sending) {
    KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    // Kafka only logs the death of its own thread, after which every send would wait in vain.
    String network =
        "kafka-producer-network-thread | " + settings.get(ProducerConfig.CLIENT_ID_CONFIG);
    Thread.getAllStackTraces().keySet().stream()
        .filter(other -> other.getName().equals(network))
        .forEach(own -> own.setUncaughtExceptionHandler(sending.getUncaughtExceptionHandler()));
    return producer;
  }

  final KafkaProducer<byte[], byte[]> producer() {
    return producer;
  }

  final void reconnect() {
    producer.close(Duration.ZERO);
    producer = connect(settings, sending);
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
  boolean send(String topic, Book.Page page, Message message, long dueNanos) {
    return offer(topic, page, message, dueNanos) != null;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the receipt hears the outcome
  final @Nullable Receipt offer(String topic, Book.Page page, Message message, long dueNanos) {
    long sequence = page.next.getPlain();
    Receipt receipt = new Receipt(page, sequence, message.value().length, dueNanos);
    page.next.setRelease(sequence + 1);
    try {
      producer.send(
          record(topic, page.partition, message, book.origin, sequence, dueNanos), receipt);
    } catch (RuntimeException e) {
      page.next.setRelease(sequence);
      throw e;
    }
    Exception error = refused;
    if (error == null) {
      return receipt;
    }
    // Refused on this thread, it never entered the buffer, and its number is free again.
    refused = null;
    page.next.setRelease(sequence);
    if (error instanceof RetriableException) {
      return null;
    }
    throw new Failure("cannot send to " + topic, error);
  }

  static ProducerRecord<byte[], byte[]> record(
      String topic, Integer partition, Message message, int origin, long sequence, long dueNanos) {
    long dueMillis = Monotonic.millis(dueNanos);
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(topic, partition, dueMillis, message.key(), message.value());
    record.headers().add(Stamp.KEY, Stamp.of(origin, sequence, dueMillis, message.crc()));
    return record;
  }

  /** The brokers' answer to a message, on Kafka's thread. */
  void answered(Receipt receipt, @Nullable Exception error) {
    if (error == null) {
      acknowledge(receipt);
    } else {
      book.doubt(error);
    }
  }

  final void acknowledge(Receipt receipt) {
    book.acknowledge(receipt.page, receipt.sequence, receipt.bytes, receipt.dueNanos);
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
