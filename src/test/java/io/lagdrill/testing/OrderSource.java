package io.lagdrill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.core.DaemonThreads;
import io.lagdrill.drill.message.Stamp;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A stand-in for a production topic of JSON orders, keyed by customer. Its private values all match
 * {@link #PRIVATE}.
 */
public final class OrderSource implements AutoCloseable {
  public static final Pattern PRIVATE =
      Pattern.compile("private|example\\.org|0000-4000-8000-0000|4111111");

  public final String topic = "orders-" + UUID.randomUUID();
  public final AtomicLong sent = new AtomicLong();

  private final KafkaAccess kafka = TestServers.shared().servers().kafka();
  private final KafkaProducer<String, String> producer;
  private final Random random = new Random(1);
  private final int customers;
  private final int[] versions;
  private final ScheduledExecutorService timer = DaemonThreads.newExecutor("orders");

  public OrderSource(int customers) {
    this.customers = customers;
    versions = new int[customers];
    try (Admin admin = kafka.admin()) {
      TestTopics.create(
          admin, new NewTopic(topic, 4, (short) 1).configs(Map.of("retention.ms", "14400000")));
    }
    Map<String, Object> settings = kafka.settings();
    settings.putAll(Map.of("linger.ms", 10, "batch.size", 128 * 1024));
    producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  /** Sends orders. A customer's orders count up in {@code version}. */
  public synchronized void send(long count) {
    for (long i = 0; i < count; i++) {
      long number = sent.incrementAndGet();
      int customer = (int) (customers * Math.pow(random.nextDouble(), 2));
      String value =
          "{\"order_id\": "
              + (500_000 + number)
              + ", \"customer\": "
              + (10_000 + customer)
              + ", \"version\": "
              + ++versions[customer]
              + ", \"status\": \""
              + (number % 9 == 0 ? "OPEN" : "PAID")
              + "\", \"product_id\": "
              + (300 + random.nextInt(200))
              + ", \"mail\": \"private"
              + customer
              + "@example.org\", \"card\": "
              + (4_111_111_000_000_000L + customer)
              + ", \"at\": "
              + System.currentTimeMillis()
              + "}";
      ProducerRecord<String, String> record =
          new ProducerRecord<>(topic, Integer.toString(10_000 + customer), value);
      record
          .headers()
          .add("event-type", "created".getBytes(UTF_8))
          .add("trace-id", new UUID(0x4000, Long.MIN_VALUE + number).toString().getBytes(UTF_8));
      var _ = producer.send(record);
    }
  }

  public void sendValue(String value) {
    var _ = producer.send(new ProducerRecord<>(topic, value));
  }

  public void flush() {
    producer.flush();
  }

  /** Keeps up a rate until {@link #goQuiet}. */
  public void flow(int perSecond) {
    long start = System.nanoTime();
    var _ =
        timer.scheduleWithFixedDelay(
            () -> send((long) (perSecond * (System.nanoTime() - start) / 1e9) - sent.get()),
            0,
            10,
            TimeUnit.MILLISECONDS);
  }

  public void goQuiet() {
    DaemonThreads.shutDownAndAwait(timer, Duration.ofSeconds(10));
  }

  @Override
  public void close() {
    goQuiet();
    producer.close();
    try (Admin admin = kafka.admin()) {
      KafkaAccess.await(admin.deleteTopics(List.of(topic)).all(), "delete the source");
    }
  }

  /** Returns a record's key, value and headers as one text, without the stamp. */
  public static String allOf(ConsumerRecord<String, String> record) {
    return record.key()
        + " "
        + record.value()
        + Stream.of(record.headers().toArray())
            .filter(header -> !header.key().equals(Stamp.KEY))
            .map(header -> " " + header.key() + "=" + new String(header.value(), UTF_8))
            .collect(Collectors.joining());
  }
}
