package io.lagdrill.runtime.canary;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.DaemonThreads;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Canary;
import io.lagdrill.infra.kafka.InternalClients;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Logger;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Sends each request as a message, to the partitions in turn, and ends it when the message is read
 * back.
 */
final class KafkaCanaryClient implements CanaryClient {
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(500);
  private static final Logger LOG = Logger.getLogger(KafkaCanaryClient.class.getName());

  private final KafkaProducer<byte[], byte[]> producer;
  private final List<TopicPartition> partitions;
  private final byte[] value;
  private final Map<Long, CanaryRequest> inFlight = new ConcurrentHashMap<>();
  private final ExecutorService sender;
  private final Thread reader;

  /** The ids start at random, so that a late message of an earlier process matches none. */
  private long nextId = ThreadLocalRandom.current().nextLong();

  KafkaCanaryClient(String name, Canary canary, KafkaAccess kafka, String topic) {
    value = new byte[(int) requireNonNull(canary.kafka()).size().value()];
    ThreadLocalRandom.current().nextBytes(value);
    KafkaConsumer<byte[], byte[]> consumer = InternalClients.canaryConsumer(kafka);
    try {
      partitions =
          consumer.partitionsFor(topic, canary.timeout()).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList();
      if (partitions.isEmpty()) {
        throw new DrillException("its topic " + topic + " has been deleted");
      }
      consumer.assign(partitions);
      consumer.endOffsets(partitions, canary.timeout()).forEach(consumer::seek);
      producer = InternalClients.canaryProducer(kafka, canary.timeout());
    } catch (RuntimeException e) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
      throw e;
    }
    sender = DaemonThreads.newExecutor("canary " + name);
    reader = DaemonThreads.start("canary " + name + " reader", () -> read(consumer));
  }

  @Override
  public void send(CanaryRequest request) {
    sender.execute(() -> produce(request));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback ends a request whose send fails.
  private void produce(CanaryRequest request) {
    if (request.ended()) {
      return;
    }
    long id = nextId++;
    inFlight.put(id, request);
    request.outcome.thenRun(() -> inFlight.remove(id));
    TopicPartition partition = partitions.get(Math.floorMod(id, partitions.size()));
    try {
      producer.send(
          new ProducerRecord<>(
              partition.topic(),
              partition.partition(),
              null,
              ByteBuffer.wrap(value.clone()).putLong(id).array()),
          (metadata, error) -> {
            if (error != null) {
              request.fail(DrillException.rootCause(error));
            }
          });
    } catch (RuntimeException e) {
      request.fail(DrillException.rootCause(e));
    }
  }

  private void read(KafkaConsumer<byte[], byte[]> consumer) {
    while (!Thread.currentThread().isInterrupted()) {
      try {
        consumer.poll(POLL_TIMEOUT).forEach(record -> received(record.value()));
      } catch (InterruptException closing) {
        break;
      } catch (KafkaException e) {
        // The requests that are not read time out.
        LOG.warning("a canary cannot read: " + DrillException.rootCause(e));
        LockSupport.parkNanos(POLL_TIMEOUT.toNanos());
      }
    }
    Thread.interrupted();
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }

  private void received(byte @Nullable [] message) {
    if (message != null && message.length == value.length) {
      Optional.ofNullable(inFlight.get(ByteBuffer.wrap(message).getLong()))
          .ifPresent(CanaryRequest::succeed);
    }
  }

  @Override
  public int connections() {
    return partitions.size();
  }

  @Override
  public void close() {
    reader.interrupt();
    sender.shutdownNow();
    producer.close(Duration.ZERO);
  }
}
