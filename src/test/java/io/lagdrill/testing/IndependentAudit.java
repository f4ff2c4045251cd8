package io.lagdrill.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Holds a table against Kafka's log and the ledger file the slow, plain way: every message in
 * memory, every value compared. It uses none of lagdrill's code, so the audit's mistakes are not
 * its own.
 *
 * @param lost acknowledged or in the log, and not in the table
 * @param altered rows that are not a message of the log, byte for byte
 */
public record IndependentAudit(long rows, long lost, long doubled, long outOfOrder, long altered) {
  public record Id(int partition, int producer, long sequence) {}

  /** The digest of each message that a topic holds now. */
  public static Map<Id, String> log(String bootstrap, String topic)
      throws NoSuchAlgorithmException {
    Map<Id, String> log = new HashMap<>();
    MessageDigest sha = MessageDigest.getInstance("SHA-256");
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", bootstrap),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      TestTopics.scan(
          consumer,
          topic,
          record -> {
            ByteBuffer header = ByteBuffer.wrap(record.headers().lastHeader("ld").value());
            log.put(
                new Id(record.partition(), header.getInt(), header.getLong()),
                HexFormat.of().formatHex(sha.digest(record.value())));
          });
    }
    return log;
  }

  /** What the ledger of a run with one topic lists as acknowledged. */
  public static Set<Id> acknowledged(Path run) throws IOException {
    Set<Id> all = new HashSet<>();
    for (JsonNode entry :
        new ObjectMapper().readTree(run.resolve("ledger.json").toFile()).get("streams")) {
      int partition = entry.at("/stream/partition").asInt();
      int producer = entry.at("/stream/origin").asInt();
      JsonNode bounds = entry.get("acknowledged");
      for (int i = 0; i < bounds.size(); i += 2) {
        LongStream.range(bounds.get(i).asLong(), bounds.get(i + 1).asLong())
            .forEach(sequence -> all.add(new Id(partition, producer, sequence)));
      }
    }
    return all;
  }

  /**
   * A row is out of order if its offset or its sequence is below that of the one written before.
   */
  public static IndependentAudit of(
      Connection connection, String table, Map<Id, String> log, Set<Id> acknowledged)
      throws SQLException {
    Set<Id> stored = new HashSet<>();
    Map<List<Integer>, Long> lastSequence = new HashMap<>();
    Map<Integer, Long> lastOffset = new HashMap<>();
    long rows = 0;
    long outOfOrder = 0;
    long altered = 0;
    try (Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT partition, producer, sequence, kafka_offset, encode(sha256(value), 'hex')"
                    + (" FROM " + table + " ORDER BY partition, ordinal"))) {
      while (row.next()) {
        Id id = new Id(row.getInt(1), row.getInt(2), row.getLong(3));
        Long sequence = lastSequence.put(List.of(id.partition, id.producer), id.sequence);
        Long offset = lastOffset.put(id.partition, row.getLong(4));
        if ((sequence != null && sequence > id.sequence)
            || (offset != null && offset > row.getLong(4))) {
          outOfOrder++;
        }
        altered += row.getString(5).equals(log.get(id)) ? 0 : 1;
        stored.add(id);
        rows++;
      }
    }
    long lost =
        Stream.concat(log.keySet().stream(), acknowledged.stream())
            .filter(id -> !stored.contains(id))
            .distinct()
            .count();
    return new IndependentAudit(rows, lost, rows - stored.size(), outOfOrder, altered);
  }
}
