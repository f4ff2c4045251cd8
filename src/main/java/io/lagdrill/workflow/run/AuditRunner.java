package io.lagdrill.workflow.run;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.journal.AuditRecord;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.JournalWriter;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.runtime.audit.Auditor;
import io.lagdrill.workflow.servers.CopiedDirectoryCheck;
import io.lagdrill.workflow.servers.ServerEnvironment;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.KafkaException;

/** Decides when a run is audited, runs the {@link Auditor}, and journals the result. */
record AuditRunner(
    RunDirectory directory,
    Drill drill,
    RunServers servers,
    JournalWriter journal,
    RunContext context) {
  /**
   * After an abort, reading more than this would be a load of its own, so the user must ask for it.
   */
  private static final long MAX_BYTES_AFTER_EARLY_END = 4 * Bytes.GB;

  /** Audits a drill that has just ended, unless it was cut short and there is much to read. */
  void auditAfterDrill() throws InterruptedException {
    StoredRun stored = directory.read();
    DrillEnding ending = stored.progress() == null ? null : stored.progress().state().ending();
    DrillEnding.Kind kind = ending == null ? DrillEnding.Kind.BROKEN : ending.kind();
    LoadTally load = stored.total().load();
    long bytes =
        drill.groups().keySet().stream()
            .mapToLong(group -> load.acknowledged(drill.topicsOf(group)).bytes())
            .sum();
    if (kind == DrillEnding.Kind.FINISHED
        || kind == DrillEnding.Kind.TIMED_OUT
        || bytes <= MAX_BYTES_AFTER_EARLY_END) {
      // The signal that ended the drill does not cancel its audit too.
      journal.add(
          audit(
              stored, kind == DrillEnding.Kind.INTERRUPTED ? () -> false : context::stopRequested));
    } else {
      journal.add(
          failed(
              stored,
              "put off, since it would read "
                  + HumanFormat.bytes((double) bytes)
                  + " from the servers; run `lagdrill audit` when they can take it"));
    }
  }

  /** Audits again. If that fails, the earlier audit stays on record. */
  void auditAgain() throws InterruptedException {
    StoredRun stored = directory.read();
    if (stored.cleaned()) {
      throw new UsageException(
          "nothing is left to audit: the run's topics and tables have been removed. --keep keeps"
              + " them after a pass.");
    }
    UsageException.throwIfPresent(new CopiedDirectoryCheck(directory, stored, drill).objection());
    // A server that cannot be reached is a refusal, and not a failed audit.
    servers.connect();
    AuditRecord audit = audit(stored, context::stopRequested);
    if (audit.failure() != null) {
      throw new DrillException("the audit could not be done: " + audit.failure());
    }
    journal.add(audit);
  }

  private AuditRecord audit(StoredRun stored, BooleanSupplier cancelled)
      throws InterruptedException {
    Tally tally = stored.total();
    context
        .observer()
        .progress(
            "auditing "
                + HumanFormat.count((double) tally.load().acknowledged().messages())
                + " messages");
    long startNanos = System.nanoTime();
    try {
      ServerEnvironment environment = servers.connect();
      environment
          .missingTopic(stored)
          .ifPresent(missing -> {
            throw new DrillException(missing);
          });
      Map<String, GroupAudit> groups =
          new Auditor(
                  drill,
                  stored.header().names(),
                  environment.servers(),
                  directory.readLedger(),
                  tally,
                  stored.rowsBefore(),
                  cancelled)
              .run();
      groups.replaceAll((name, audit) -> audit.redacted(servers::redact));
      return new AuditRecord(
          stored.elapsed(), (System.nanoTime() - startNanos) / 1e9, groups, null);
    } catch (SQLException | KafkaException | DrillException | UsageException e) {
      return failed(stored, servers.redact(DrillException.rootCause(e)));
    }
  }

  private static AuditRecord failed(StoredRun stored, String why) {
    return new AuditRecord(stored.elapsed(), 0, Map.of(), why);
  }
}
