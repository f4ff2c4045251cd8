package io.lagdrill.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.drill.message.Stamp;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The consumer that anyone would write: poll, insert in batches of 200, commit. */
public final class JdbcLoop {
  static final int CONSUMERS = 24;
  private static final int BATCH = 200;

  private JdbcLoop() {}

  static Speed drain(BenchmarkServers bench, String topic, long messages) throws Exception {
    String table = bench.freshTable(true);
    bench.settle(topic);
    Process loop =
        BenchmarkServers.java(
            System.getProperty("java.class.path"),
            JdbcLoop.class.getName(),
            bench.bootstrap,
            bench.jdbcUrl(),
            topic);
    Speed speed = Speed.of(messages, List.of(loop), () -> bench.size(table));
    assertThat(bench.number("SELECT count(*) FROM " + table)).isEqualTo(messages);
    bench.execute("DROP TABLE " + table);
    return speed;
  }

  public static void main(String[] args) {
    LogManager.getLogManager().reset();
    for (int partition = 0; partition < CONSUMERS; partition++) {
      TopicPartition own = new TopicPartition(args[2], partition);
      new Thread(() -> consume(args[0], args[1], own)).start();
    }
  }

  private static void consume(String bootstrap, String url, TopicPartition own) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            bootstrap,
            "group.id",
            "loop-" + own,
            "max.poll.records",
            BATCH,
            "auto.offset.reset",
            "earliest");
    try (KafkaConsumer<byte[], byte[]> consumer =
            new KafkaConsumer<>(
                settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        Connection connection = DriverManager.getConnection(url);
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO peer VALUES (?, ?, ?, ?, ?, ?, ?, ?)")) {
      connection.setAutoCommit(false);
      consumer.assign(List.of(own));
      consumer.seekToBeginning(List.of(own));
      long end = consumer.endOffsets(List.of(own)).get(own);
      while (consumer.position(own) < end) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
          byte[] stamp = record.headers().lastHeader(Stamp.KEY).value();
          insert.setLong(1, Stamp.sequence(stamp));
          insert.setLong(2, record.offset());
          insert.setLong(3, record.offset());
          insert.setInt(4, Stamp.origin(stamp));
          insert.setInt(5, Stamp.checksum(stamp));
          insert.setShort(6, (short) 0);
          insert.setShort(7, (short) own.partition());
          insert.setBytes(8, record.value());
          insert.addBatch();
        }
        insert.executeBatch();
        connection.commit();
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
