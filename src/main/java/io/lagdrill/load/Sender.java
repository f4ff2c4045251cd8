package io.lagdrill.load;

import io.lagdrill.clients.RunNames;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Workload;
import io.lagdrill.error.Failure;
import io.lagdrill.protocol.Ledger;
import io.lagdrill.protocol.LoadTally;
import io.lagdrill.protocol.Monotonic;
import io.lagdrill.protocol.Stamp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** One producer and the thread that feeds it. */
final class Sender {
  /** Messages between looks at the clock and the order. */
  private static final int STRIDE = 128;

  private static final long SHORTEST_NAP_NANOS = 1_000_000;
  private static final long LONGEST_NAP_NANOS = 100_000_000;
  private static final Duration METADATA_WAIT = Duration.ofSeconds(30);

  private final KafkaProducer<byte[], byte[]> producer;
  private final Dispatch dispatch;
  private final List<String> topics;
  private final Book book;
  private final Outlet[] outlets;
  private final double start;
  private final Thread thread;
  private volatile boolean halted;
  private volatile long shortfall;

  // The sending thread's own.
  private Map<String, Double> mix = Map.of();
  private double[] shares = {1};
  private Blend blend = new Blend(shares, 0);
  private @Nullable Exception refused;

  Sender(
      Workload workload,
      RunNames names,
      Map<String, Object> settings,
      ValuePools pools,
      Dispatch dispatch,
      int index,
      BiConsumer<String, Throwable> onFailure) {
    this.dispatch = dispatch;
    topics = workload.topicNames();
    book = new Book(topics);
    start = (double) index / workload.producers();
    double batchBytes =
        Double.parseDouble(String.valueOf(settings.get(ProducerConfig.BATCH_SIZE_CONFIG)));
    outlets = new Outlet[topics.size()];
    for (int topic = 0; topic < outlets.length; topic++) {
      String name = topics.get(topic);
      SizeMix sizes = workload.sizesOf(name);
      // Topics start apart too, or producers with few messages would all favour the same sizes.
      double offset = (start + topic * 0.381966) % 1;
      outlets[topic] =
          new Outlet(
              names.topic(name),
              pools.of(sizes, offset),
              book.open(topic, workload.topic(name).partitions()),
              batchBytes / (sizes.meanBytes() + 2 * Stamp.BYTES),
              offset);
    }
    producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    thread = new Thread(this::run, "producer-" + index);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (dead, error) -> onFailure.accept("a producer stopped", error));
    // Kafka only logs the death of its own thread, after which every send would wait in vain.
    String network =
        "kafka-producer-network-thread | " + settings.get(ProducerConfig.CLIENT_ID_CONFIG);
    Thread.getAllStackTraces().keySet().stream()
        .filter(other -> other.getName().equals(network))
        .forEach(own -> own.setUncaughtExceptionHandler(thread.getUncaughtExceptionHandler()));
  }

  /** Learns where the partitions are, so that the first message is not late, and begins. */
  void start() {
    long deadline = System.nanoTime() + METADATA_WAIT.toNanos();
    for (int known = 0; known < outlets.length; ) {
      try {
        producer.partitionsFor(outlets[known].topic);
        known++;
      } catch (RetriableException notYet) {
        if (System.nanoTime() > deadline) {
          throw notYet;
        }
      }
    }
    thread.start();
  }

  private void run() {
    Timetable timetable = new Timetable(System.nanoTime(), start);
    while (!halted) {
      long due = timetable.due(System.nanoTime(), dispatch.perSecond());
      shortfall = timetable.shortfall();
      int granted = dispatch.claim((int) Math.min(due, STRIDE));
      if (granted > 0) {
        follow(dispatch.order().shares());
        dispatch.giveBack(granted - send(granted, timetable));
      } else if (due > 0) {
        timetable.forgive();
        LockSupport.parkNanos(LONGEST_NAP_NANOS / 10);
      } else {
        LockSupport.parkNanos(
            Math.max(SHORTEST_NAP_NANOS, Math.min(LONGEST_NAP_NANOS, timetable.nanosToNext())));
      }
    }
  }

  private void follow(Map<String, Double> ordered) {
    if (!ordered.equals(mix)) {
      shares = topics.stream().mapToDouble(topic -> ordered.getOrDefault(topic, 0.0)).toArray();
      blend = new Blend(shares, start);
      mix = ordered;
    }
  }

  /** Gives how many got into the producer's buffer. */
  private int send(int count, Timetable timetable) {
    for (int sent = 0; sent < count; sent++) {
      if (halted || dispatch.perSecond() == 0) {
        return sent;
      }
      int topic = blend.next();
      if (!send(outlets[topic], outlets[topic].next(dispatch, shares[topic]), timetable.take())) {
        timetable.missed();
        return sent;
      }
    }
    return count;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the callback hears the outcome
  private boolean send(Outlet outlet, Book.Page page, long dueNanos) {
    Payloads.Payload payload = outlet.payloads.next();
    long sequence = page.next.getPlain();
    long dueMillis = Monotonic.millis(dueNanos);
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(outlet.topic, page.partition, dueMillis, null, payload.value());
    record.headers().add(Stamp.KEY, Stamp.of(book.origin, sequence, dueMillis, payload.crc()));
    page.next.setRelease(sequence + 1);
    int bytes = payload.value().length;
    producer.send(
        record,
        (metadata, error) -> {
          if (error == null) {
            book.acknowledge(page, sequence, bytes, dueNanos);
          } else if (Thread.currentThread() == thread) {
            refused = error;
          } else {
            book.doubt(error);
          }
        });
    Exception error = refused;
    if (error == null) {
      return true;
    }
    // Refused on this thread, it never entered the buffer, and its number is free again.
    refused = null;
    page.next.setRelease(sequence);
    if (error instanceof RetriableException) {
      return false;
    }
    throw new Failure("cannot send to " + outlet.topic, error);
  }

  void wake() {
    LockSupport.unpark(thread);
  }

  LoadTally tally() {
    double batchBytes =
        producer.metrics().entrySet().stream()
            .filter(metric -> metric.getKey().name().equals("batch-size-avg"))
            .mapToDouble(metric -> ((Number) metric.getValue().metricValue()).doubleValue())
            .filter(Double::isFinite)
            .findFirst()
            .orElse(0);
    return book.tally(shortfall, batchBytes);
  }

  Ledger ledger() {
    return book.ledger();
  }

  void halt() {
    halted = true;
    wake();
  }

  void close(Duration grace) {
    try {
      thread.join(1000);
      producer.close(grace);
      thread.join(1000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (!thread.isAlive()) {
      book.close();
    }
  }
}
