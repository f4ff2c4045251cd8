package io.lagdrill.workflow.run;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.kafka.TopicIds;
import io.lagdrill.journal.AuditRecord;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.RunProgress;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.runtime.audit.Auditor;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;

/** Audits a run, and puts the result on its record. */
public record AuditRunner(Run run) {
  /**
   * Past this, the audit of a drill that was cut short would itself be a load, and waits to be
   * asked for.
   */
  private static final long LARGEST_UNASKED_AUDIT = 4 * Bytes.GB;

  /** Audits a drill that has just ended, unless it was cut short and there is much to read. */
  public void unlessHeavy() throws InterruptedException {
    StoredRun record = run.directory().read();
    RunProgress progress = record.progress();
    DrillEnding ending = progress == null ? null : progress.state().ending();
    DrillEnding.Kind kind = ending == null ? DrillEnding.Kind.BROKEN : ending.kind();
    long bytes =
        progress == null
            ? 0
            : run.drill().groups().keySet().stream()
                .mapToLong(
                    group ->
                        progress.total().load().acknowledged(run.drill().topicsOf(group)).bytes())
                .sum();
    if (kind == DrillEnding.Kind.FINISHED
        || kind == DrillEnding.Kind.TIMED_OUT
        || bytes <= LARGEST_UNASKED_AUDIT) {
      run.journal.add(read(record, kind == DrillEnding.Kind.INTERRUPTED));
    } else {
      run.journal.add(
          new AuditRecord(
              elapsed(record),
              0,
              Map.of(),
              "put off, since it would read "
                  + HumanFormat.bytes((double) bytes)
                  + " from the servers; run `lagdrill audit` when they can take it"));
    }
  }

  /** Audits again, from the data that is there now. An audit that cannot be done replaces none. */
  public void again() throws InterruptedException {
    StoredRun record = run.directory().read();
    if (record.cleaned()) {
      throw new UsageException(
          "nothing is left to audit: the run's topics and tables have been removed. --keep keeps"
              + " them after a pass.");
    }
    run.requireNotLiveElsewhere(record);
    run.site();
    AuditRecord audit = read(record, false);
    if (audit.failure() != null) {
      throw new DrillException("the audit could not be done: " + audit.failure());
    }
    run.journal.add(audit);
  }

  private AuditRecord read(StoredRun record, boolean signalled) throws InterruptedException {
    Tally tally = record.progress() == null ? Tally.NONE : record.progress().total();
    run.context
        .observer()
        .say(
            "auditing "
                + HumanFormat.count((double) tally.load().acknowledged().messages())
                + " messages");
    double start = run.clock.getAsDouble();
    try {
      requireTopics(record);
      Map<String, GroupAudit> groups =
          new Auditor(
                  run.drill(),
                  record.header().names(),
                  run.site().servers(),
                  run.directory().readLedger(),
                  tally,
                  record.rowsBefore(),
                  () -> !signalled && run.context.signal().get().isPresent())
              .run();
      groups.replaceAll((name, audit) -> audit.redacted(run::redact));
      return new AuditRecord(elapsed(record), run.clock.getAsDouble() - start, groups, null);
    } catch (SQLException | KafkaException | DrillException | UsageException e) {
      return new AuditRecord(elapsed(record), 0, Map.of(), run.redact(DrillException.rootCause(e)));
    }
  }

  private void requireTopics(StoredRun record) {
    try (Admin admin = run.site().servers().kafka().admin()) {
      Optional<String> loss =
          TopicIds.list(admin).loss(record.header().names().topics().values(), record.topicIds());
      if (loss.isPresent()) {
        throw new DrillException(loss.get());
      }
    }
  }

  private static double elapsed(StoredRun record) {
    return record.progress() == null ? 0 : record.progress().state().elapsed();
  }
}
