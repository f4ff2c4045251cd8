package io.lagdrill.audit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.Partitions;
import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.clients.RunNames;
import io.lagdrill.clients.Servers;
import io.lagdrill.drain.Checkpoints;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.error.Failure;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.protocol.Ledger;
import io.lagdrill.protocol.Tally;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Audits a run that is not writing any more, from the data that is on the servers now.
 *
 * @param tally gives what only a consumer could see, such as redeliveries
 * @param cancelled asked often; the audit fails once it says yes
 */
public record Audit(
    Drill drill,
    RunNames names,
    Servers servers,
    Ledger ledger,
    Tally tally,
    BooleanSupplier cancelled) {

  public Map<String, GroupAudit> run() throws SQLException, InterruptedException {
    Map<String, GroupAudit> audits = new LinkedHashMap<>();
    for (String group : drill.groups().keySet()) {
      audits.put(group, drill.group(group).writesToDatabase() ? ofTable(group) : ofOffsets(group));
    }
    return audits;
  }

  private GroupAudit ofTable(String group) throws SQLException, InterruptedException {
    PostgresAccess postgres = requireNonNull(servers.postgres());
    // Checkpoints before rows: a straggler's commit between the two is then found twice, not
    // missed.
    Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
    try (Connection connection = postgres.connect()) {
      new Checkpoints(names, group)
          .read(connection)
          .forEach((partition, at) -> positions.put(partition, at.position()));
    }
    SinkSpec sink = drill.group(group).sink();
    Found stored;
    Long rejected = null;
    if (sink.mode() == SinkSpec.Mode.SQL) {
      ReceiptScan.Receipted receipted =
          new ReceiptScan(postgres, ledger, names.table(group), this::checkCancelled).read();
      stored = receipted.found();
      rejected = receipted.rejected();
    } else {
      stored =
          new TableScan(postgres, ledger, names.table(group), sink, this::checkCancelled).read();
    }
    Found inKafka = logScan().read(positions);
    Reconciliation sums = Reconciliation.of(ledger, topicsOf(group), stored, inKafka);
    return new GroupAudit(
        sums.acknowledged(),
        sums.unconfirmed(),
        stored.size() - requireNonNullElse(rejected, 0L),
        sums.pending(),
        sums.missing(),
        stored.duplicated(),
        stored.reordered(),
        stored.corrupt() + inKafka.corrupt(),
        count(group, GroupTally.Counter.REDELIVERED),
        rejected);
  }

  /** With no table of lagdrill's, what lies before the committed offsets has left no trace. */
  private GroupAudit ofOffsets(String group) throws SQLException {
    Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
    long deleted = 0;
    try (Admin admin = servers.kafka().admin()) {
      Map<TopicPartition, OffsetAndMetadata> committed =
          KafkaAccess.await(
              admin.listConsumerGroupOffsets(names.group(group)).partitionsToOffsetAndMetadata(),
              "read the offsets of " + group);

      for (TopicPartition partition : Partitions.of(drill, names, drill.topicsOf(group))) {
        positions.put(
            partition, requireNonNullElse(committed.get(partition), new OffsetAndMetadata(0)));
      }
      for (var start :
          Partitions.offsets(
                  admin, positions.keySet(), OffsetSpec.earliest(), "read where the logs start")
              .entrySet()) {
        deleted +=
            Math.max(0, start.getValue() - requireNonNull(positions.get(start.getKey())).offset());
      }
    }
    Found inKafka = logScan().read(positions);
    Reconciliation sums = Reconciliation.of(ledger, topicsOf(group), new Found(ledger), inKafka);
    deleted += count(group, GroupTally.Counter.VANISHED);
    Long lost = deleted > 0 ? deleted : null;
    Group.External external = drill.group(group).external();
    if (external == null) {
      return new GroupAudit(
          sums.acknowledged(),
          sums.unconfirmed(),
          null,
          sums.pending(),
          lost,
          null,
          null,
          count(group, GroupTally.Counter.CORRUPT) + inKafka.corrupt(),
          count(group, GroupTally.Counter.REDELIVERED),
          null);
    }
    Long stored = external.count() == null ? null : ownCount(external.count());
    Long duplicated = null;
    if (stored != null) {
      lost = Math.max(deleted, sums.missing() - stored);
      duplicated = Math.max(0, stored - sums.acknowledged() - sums.unconfirmed());
    }
    return new GroupAudit(
        sums.acknowledged(),
        sums.unconfirmed(),
        stored,
        sums.pending(),
        lost,
        duplicated,
        null,
        null,
        null,
        null);
  }

  private long ownCount(String query) throws SQLException {
    try (Connection connection = requireNonNull(servers.postgres()).connect()) {
      connection.setAutoCommit(false);
      connection.setReadOnly(true);
      try (Statement statement = connection.createStatement();
          ResultSet result = statement.executeQuery(query)) {
        if (!result.next()) {
          throw new Failure("an external group's `count` gave no row");
        }
        return result.getLong(1);
      }
    }
  }

  private LogScan logScan() {
    return new LogScan(
        servers.kafka(), ledger, List.copyOf(names.topics().values()), this::checkCancelled);
  }

  private Set<Integer> topicsOf(String group) {
    return drill.topicsOf(group).stream()
        .map(drill.workload().topicNames()::indexOf)
        .collect(toSet());
  }

  private long count(String group, GroupTally.Counter counter) {
    return tally.group(group).count(counter);
  }

  private void checkCancelled() {
    if (cancelled.getAsBoolean()) {
      throw new Failure("stopped by a signal");
    }
  }
}
