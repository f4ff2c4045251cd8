package io.lagdrill.runtime.audit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.TopicPartitions;
import io.lagdrill.infra.postgres.CheckpointTable;
import io.lagdrill.infra.postgres.ExternalRowCount;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.ReceiptScan;
import io.lagdrill.infra.postgres.TableScan;
import io.lagdrill.journal.GroupAudit;
import java.sql.SQLException;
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
 * Audits each group of a run that has stopped writing, from the data that is on the servers now.
 *
 * @param tally supplies the counts that only a consumer could see, such as redeliveries
 * @param rowsBefore the result of each external group's {@code count} query before the drill
 * @param cancelled is polled during the scans, and fails the audit once it returns true
 */
public record Auditor(
    Drill drill,
    RunNames names,
    Servers servers,
    Ledger ledger,
    Tally tally,
    Map<String, Long> rowsBefore,
    BooleanSupplier cancelled) {

  public Map<String, GroupAudit> run() throws SQLException, InterruptedException {
    requireWholeLedger();
    Map<String, GroupAudit> audits = new LinkedHashMap<>();
    for (String group : drill.groups().keySet()) {
      audits.put(
          group, drill.group(group).writesToDatabase() ? auditTable(group) : auditOffsets(group));
    }
    return audits;
  }

  /** Rejects an incomplete ledger, because the loss of a message that it lacks would go unseen. */
  private void requireWholeLedger() {
    long recorded = ledger.streams().stream().mapToLong(entry -> entry.acknowledged().size()).sum();
    long acknowledged = tally.load().acknowledged().messages();
    // A worker that dies may have reported its last sends in its tally only.
    if (recorded < acknowledged && (drill.workers() == 0 || recorded == 0)) {
      throw new DrillException(
          "ledger.json has only %s of the %s messages that were acknowledged"
              .formatted(HumanFormat.exact(recorded), HumanFormat.exact(acknowledged)));
    }
  }

  private GroupAudit auditTable(String group) throws SQLException, InterruptedException {
    PostgresAccess postgres = requireNonNull(servers.postgres());
    // The checkpoints are read before the rows. The messages of a late commit between the two reads
    // are then found in both the table and Kafka, and not in neither.
    Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
    new CheckpointTable(names, group)
        .read(postgres)
        .forEach((partition, checkpoint) -> positions.put(partition, checkpoint.position()));
    SinkSpec sink = drill.group(group).sink();
    FoundMessages stored = new FoundMessages(ledger);
    ReceiptScan.Summary receipts = null;
    if (sink.mode().runsUserSql()) {
      receipts = new ReceiptScan(postgres, names.table(group), this::checkCancelled).read(stored);
    } else {
      new TableScan(postgres, names.table(group), sink, this::checkCancelled)
          .read(() -> new FoundMessages(ledger))
          .forEach(stored::addAll);
    }
    Long rejected = receipts == null ? null : receipts.rejected();
    Long unchanged = receipts == null ? null : receipts.unchanged();
    FoundMessages inKafka = topicScan().read(positions);
    Reconciliation totals = Reconciliation.of(ledger, topicIndexes(group), stored, inKafka);
    return new GroupAudit(
        totals.acknowledged(),
        totals.unconfirmed(),
        stored.size() - requireNonNullElse(rejected, 0L) - requireNonNullElse(unchanged, 0L),
        totals.pending(),
        totals.missing(),
        stored.duplicated(),
        stored.reordered(),
        stored.corrupt() + inKafka.corrupt(),
        count(group, GroupTally.Counter.REDELIVERED),
        rejected,
        unchanged,
        receipts == null ? null : receipts.rejection());
  }

  /**
   * Audits a group that has no table of lagdrill's. The messages before its committed offsets
   * cannot be checked one by one, so this uses the offsets and any {@code count} query.
   */
  private GroupAudit auditOffsets(String group) throws SQLException {
    Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
    long deleted = 0;
    try (Admin admin = servers.kafka().admin()) {
      Map<TopicPartition, OffsetAndMetadata> committed =
          KafkaAccess.await(
              admin.listConsumerGroupOffsets(names.group(group)).partitionsToOffsetAndMetadata(),
              "read the offsets of " + group);

      for (TopicPartition partition : TopicPartitions.of(drill, names, drill.topicsOf(group))) {
        positions.put(
            partition, requireNonNullElse(committed.get(partition), new OffsetAndMetadata(0)));
      }
      for (var start :
          TopicPartitions.offsets(
                  admin, positions.keySet(), OffsetSpec.earliest(), "read where the logs start")
              .entrySet()) {
        deleted +=
            Math.max(0, start.getValue() - requireNonNull(positions.get(start.getKey())).offset());
      }
    }
    FoundMessages inKafka = topicScan().read(positions);
    Reconciliation totals =
        Reconciliation.of(ledger, topicIndexes(group), new FoundMessages(ledger), inKafka);
    deleted += count(group, GroupTally.Counter.VANISHED);
    Long lost = deleted > 0 ? deleted : null;
    Group.External external = drill.group(group).external();
    if (external == null) {
      return new GroupAudit(
          totals.acknowledged(),
          totals.unconfirmed(),
          null,
          totals.pending(),
          lost,
          null,
          null,
          count(group, GroupTally.Counter.CORRUPT) + inKafka.corrupt(),
          count(group, GroupTally.Counter.REDELIVERED),
          null,
          null,
          null);
    }
    Long stored = external.count() == null ? null : rowsAdded(group, external.count());
    Long duplicated = null;
    if (stored != null) {
      lost = Math.max(deleted, totals.missing() - stored);
      duplicated = Math.max(0, stored - totals.acknowledged() - totals.unconfirmed());
    }
    return new GroupAudit(
        totals.acknowledged(),
        totals.unconfirmed(),
        stored,
        totals.pending(),
        lost,
        duplicated,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  private long rowsAdded(String group, String query) throws SQLException {
    long before = rowsBefore.getOrDefault(group, 0L);
    long now = ExternalRowCount.read(servers.postgres(), query);
    if (now < before) {
      throw new DrillException(
          "the `count` of %s fell from %s to %s, so it does not show what the drill added"
              .formatted(group, HumanFormat.exact(before), HumanFormat.exact(now)));
    }
    return now - before;
  }

  private TopicScan topicScan() {
    return new TopicScan(
        servers.kafka(), ledger, List.copyOf(names.topics().values()), this::checkCancelled);
  }

  private Set<Integer> topicIndexes(String group) {
    return drill.topicsOf(group).stream()
        .map(drill.workload().topicNames()::indexOf)
        .collect(toSet());
  }

  private long count(String group, GroupTally.Counter counter) {
    return tally.group(group).count(counter);
  }

  private void checkCancelled() {
    if (cancelled.getAsBoolean()) {
      throw new DrillException("stopped by a signal");
    }
  }
}
