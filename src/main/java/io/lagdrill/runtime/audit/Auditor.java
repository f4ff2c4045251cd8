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
import io.lagdrill.journal.GroupAudit;
import java.sql.Connection;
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
 * Audits a run that is not writing any more, from the data that is on the servers now.
 *
 * @param tally gives what only a consumer could see, such as redeliveries
 * @param rowsBefore what each external group's `count` gave before the drill
 * @param cancelled asked often; the audit fails once it says yes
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
      audits.put(group, drill.group(group).writesToDatabase() ? ofTable(group) : ofOffsets(group));
    }
    return audits;
  }

  /** A message that the ledger has forgotten could never be found lost. */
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

  private GroupAudit ofTable(String group) throws SQLException, InterruptedException {
    PostgresAccess postgres = requireNonNull(servers.postgres());
    // Checkpoints before rows: a straggler's commit between the two is then found twice, not
    // missed.
    Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
    try (Connection connection = postgres.connect()) {
      new CheckpointTable(names, group)
          .read(connection)
          .forEach((partition, at) -> positions.put(partition, at.position()));
    }
    SinkSpec sink = drill.group(group).sink();
    ReceiptScan.Receipted receipts =
        sink.mode().runsUserSql()
            ? new ReceiptScan(postgres, ledger, names.table(group), this::checkCancelled).read()
            : null;
    FoundMessages stored =
        receipts != null
            ? receipts.found()
            : new TableScan(postgres, ledger, names.table(group), sink, this::checkCancelled)
                .read();
    Long rejected = receipts == null ? null : receipts.rejected();
    Long unchanged = receipts == null ? null : receipts.unchanged();
    FoundMessages inKafka = logScan().read(positions);
    Reconciliation sums = Reconciliation.of(ledger, topicsOf(group), stored, inKafka);
    return new GroupAudit(
        sums.acknowledged(),
        sums.unconfirmed(),
        stored.size() - requireNonNullElse(rejected, 0L) - requireNonNullElse(unchanged, 0L),
        sums.pending(),
        sums.missing(),
        stored.duplicated(),
        stored.reordered(),
        stored.corrupt() + inKafka.corrupt(),
        count(group, GroupTally.Counter.REDELIVERED),
        rejected,
        unchanged,
        receipts == null ? null : receipts.rejection());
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
    FoundMessages inKafka = logScan().read(positions);
    Reconciliation sums =
        Reconciliation.of(ledger, topicsOf(group), new FoundMessages(ledger), inKafka);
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
          null,
          null,
          null);
    }
    Long stored = external.count() == null ? null : rowsAdded(group, external.count());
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

  private TopicScan logScan() {
    return new TopicScan(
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
      throw new DrillException("stopped by a signal");
    }
  }
}
