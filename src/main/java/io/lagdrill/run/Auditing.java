package io.lagdrill.run;

import io.lagdrill.audit.Audit;
import io.lagdrill.clients.TopicIds;
import io.lagdrill.engine.Ending;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.journal.AuditRecord;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.Progress;
import io.lagdrill.journal.RunRecord;
import io.lagdrill.protocol.Tally;
import io.lagdrill.unit.Bytes;
import io.lagdrill.unit.Human;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;

/** Audits a run, and puts the result on its record. */
public record Auditing(Run run) {
  /**
   * Past this, the audit of a drill that was cut short would itself be a load, and waits to be
   * asked for.
   */
  private static final long LARGEST_UNASKED_AUDIT = 4 * Bytes.GB;

  /** Audits a drill that has just ended, unless it was cut short and there is much to read. */
  public void unlessHeavy() throws InterruptedException {
    RunRecord record = run.directory().read();
    Progress progress = record.progress();
    Ending ending = progress == null ? null : progress.state().ending();
    Ending.Kind kind = ending == null ? Ending.Kind.BROKEN : ending.kind();
    long bytes =
        progress == null
            ? 0
            : run.drill().groups().keySet().stream()
                .mapToLong(
                    group ->
                        progress.total().load().acknowledged(run.drill().topicsOf(group)).bytes())
                .sum();
    if (kind == Ending.Kind.FINISHED
        || kind == Ending.Kind.TIMED_OUT
        || bytes <= LARGEST_UNASKED_AUDIT) {
      run.journal.add(read(record, kind == Ending.Kind.INTERRUPTED));
    } else {
      run.journal.add(
          new AuditRecord(
              elapsed(record),
              0,
              Map.of(),
              "put off, since it would read "
                  + Human.bytes((double) bytes)
                  + " from the servers; run `lagdrill audit` when they can take it"));
    }
  }

  /** Audits again, from the data that is there now. An audit that cannot be done replaces none. */
  public void again() throws InterruptedException {
    RunRecord record = run.directory().read();
    if (record.cleaned()) {
      throw new Refusal(
          "nothing is left to audit: the run's topics and tables have been removed. --keep keeps"
              + " them after a pass.");
    }
    run.requireNotLiveElsewhere(record);
    run.site();
    AuditRecord audit = read(record, false);
    if (audit.failure() != null) {
      throw new Failure("the audit could not be done: " + audit.failure());
    }
    run.journal.add(audit);
  }

  private AuditRecord read(RunRecord record, boolean signalled) throws InterruptedException {
    Tally tally = record.progress() == null ? Tally.NONE : record.progress().total();
    run.surroundings
        .observer()
        .say(
            "auditing "
                + Human.count((double) tally.load().acknowledged().messages())
                + " messages");
    double start = run.clock.getAsDouble();
    try {
      requireTopics(record);
      Map<String, GroupAudit> groups =
          new Audit(
                  run.drill(),
                  record.header().names(),
                  run.site().servers(),
                  run.directory().readLedger(),
                  tally,
                  record.rowsBefore(),
                  () -> !signalled && run.surroundings.signal().get().isPresent())
              .run();
      groups.replaceAll((name, audit) -> audit.redacted(run::redact));
      return new AuditRecord(elapsed(record), run.clock.getAsDouble() - start, groups, null);
    } catch (SQLException | KafkaException | Failure | Refusal e) {
      return new AuditRecord(elapsed(record), 0, Map.of(), run.redact(Failure.rootCause(e)));
    }
  }

  private void requireTopics(RunRecord record) {
    try (Admin admin = run.site().servers().kafka().admin()) {
      Optional<String> loss =
          TopicIds.list(admin).loss(record.header().names().topics().values(), record.topicIds());
      if (loss.isPresent()) {
        throw new Failure(loss.get());
      }
    }
  }

  private static double elapsed(RunRecord record) {
    return record.progress() == null ? 0 : record.progress().state().elapsed();
  }
}
