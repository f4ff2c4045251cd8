package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.capacity.Slowdown;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.analysis.run.TimeBreakdown;
import io.lagdrill.core.signal.SessionState;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.RiskId;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.GroupAudit;
import java.util.Optional;

/** Checks for risks in what a group's statements do to the database. */
record DatabaseRisks(RiskCollector collector, RunView view) {
  private static final double MIN_LOCK_SHARE = 0.1;

  /** Fewer samples of a waiting session than this many seconds' worth can be chance. */
  private static final double MIN_LOCK_SECONDS = 2;

  private static final double MIN_SLOWDOWN = 1.25;
  private static final double SERIOUS_SLOWDOWN = 2;
  private static final double SERIOUS_REJECTED_SHARE = 0.01;
  private static final double MIN_NO_OP_SHARE = 0.1;

  void check() {
    for (String name : view.groups()) {
      Group group = view.drill().group(name);
      if (group.writesToDatabase()) {
        lockContention(name);
        rejections(name);
      }
      if (group.writesToDatabase() || group.isExternal()) {
        slowsWithSize(name);
      }
      if (group.runsUserSql()) {
        noOpWrites(name);
      }
    }
  }

  private void lockContention(String group) {
    SeriesSlice rows = collector.busiestRows(group);
    if (rows.max(SessionState.LOCKS.key(group)).isEmpty()) {
      collector.lacks(
          RiskId.LOCK_CONTENTION, MissingEvidence.Kind.SIGNAL, Signal.DB_LOCK_WAITS.key());
    }
    double share =
        TimeBreakdown.of(view, group, rows, view.consumers(group))
            .share(TimeBreakdown.Activity.LOCKS);
    long deadlocks = Math.round(collector.faultFreeRows.count(GroupTally.Counter.DEADLOCKS, group));
    boolean limit =
        collector.fit(group).filter(fit -> fit.bottleneck().isLockContention()).isPresent();
    if (limit
        || deadlocks > 0
        || (share >= MIN_LOCK_SHARE
            && rows.sum(SessionState.LOCKS.key(group)) >= MIN_LOCK_SECONDS)) {
      collector.raise(
          RiskId.LOCK_CONTENTION,
          limit ? Risk.Severity.HIGH : collector.severityFor(group),
          new RiskEvidence.LockContention(
              group, share, deadlocks, view.disturbances().mainLock(group)));
    }
  }

  private void slowsWithSize(String group) {
    DrainFit fit = collector.fit(group).orElse(null);
    if (fit == null) {
      collector.lacks(RiskId.SLOWS_WITH_SIZE, MissingEvidence.Kind.GROUP_RATE, group);
      return;
    }
    Slowdown slowdown = fit.curve().slowdown();
    if (slowdown.exceeds(MIN_SLOWDOWN)) {
      collector.raise(
          RiskId.SLOWS_WITH_SIZE,
          slowdown.exceeds(SERIOUS_SLOWDOWN) ? Risk.Severity.HIGH : collector.severityFor(group),
          new RiskEvidence.SlowsWithSize(group, fit.curve()));
    }
  }

  private Optional<GroupAudit> audit(String group) {
    return Optional.ofNullable(view.stored().audit()).map(audit -> audit.groups().get(group));
  }

  private void rejections(String group) {
    GroupAudit audit = audit(group).orElse(null);
    Long rejected = audit == null ? null : audit.rejected();
    if (audit == null || rejected == null) {
      collector.lacks(RiskId.REJECTIONS, MissingEvidence.Kind.AUDIT, group);
    } else if (rejected > 0) {
      double share = (double) rejected / audit.handled();
      collector.raise(
          RiskId.REJECTIONS,
          share > SERIOUS_REJECTED_SHARE ? Risk.Severity.HIGH : Risk.Severity.LOW,
          new RiskEvidence.Rejections(group, rejected, share, audit.rejection()));
    }
  }

  private void noOpWrites(String group) {
    GroupAudit audit = audit(group).orElse(null);
    Long unchanged = audit == null ? null : audit.unchanged();
    if (audit == null || unchanged == null) {
      collector.lacks(RiskId.NO_OP_WRITES, MissingEvidence.Kind.AUDIT, group);
    } else if (unchanged > 0 && unchanged >= MIN_NO_OP_SHARE * audit.handled()) {
      collector.raise(
          RiskId.NO_OP_WRITES,
          Risk.Severity.MEDIUM,
          new RiskEvidence.NoOpWrites(group, unchanged, (double) unchanged / audit.handled()));
    }
  }
}
