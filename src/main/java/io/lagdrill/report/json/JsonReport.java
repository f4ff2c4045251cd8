package io.lagdrill.report.json;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.risk.Risk;
import io.lagdrill.analysis.run.FaultCost;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.TuningPeriod;
import io.lagdrill.analysis.verdict.AuditScope;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.GroupRecovery;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.RunHeader;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** {@code report.json}. Figures are in messages, bytes, seconds and shares from 0 to 1. */
public record JsonReport(Analysis analysis, RunView view) {
  public static final int FORMAT = 1;

  public static String of(Analysis analysis) {
    return JsonTree.json(new JsonReport(analysis, analysis.view()).tree(), true) + "\n";
  }

  private Object tree() {
    RunHeader header = view.stored().header();
    return JsonTree.of(
        "format", FORMAT,
        "run", header.run(),
        "name", view.drill().name(),
        "started", Instant.ofEpochMilli(header.startedMillis()).toString(),
        "smoke", view.smoke(),
        "verdict", analysis.verdict().key(),
        "reason", analysis.reason(),
        "caveats", analysis.caveats().stream().map(risk -> risk.id().key()).toList(),
        "phases", view.phases().stream().map(this::phase).toList(),
        "topics", JsonTree.byName(view.drill().workload().topicNames(), this::topic),
        "groups", JsonTree.byName(view.groups(), this::group),
        "checks", analysis.checks().stream().map(JsonReport::check).toList(),
        "events", view.stored().events().stream().map(JsonReport::event).toList(),
        "faults", analysis.faults().stream().map(JsonReport::fault).toList(),
        "sources", Optional.ofNullable(view.stored().environment()).map(EnvironmentInfo::origins),
        "capacity", CapacityJson.of(analysis.capacity()),
        "unchecked_risks",
            analysis.risks().unchecked().entrySet().stream()
                .map(one -> JsonTree.of("id", one.getKey().key(), "lacks", one.getValue()))
                .toList(),
        "risks", analysis.risks().raised().stream().map(JsonReport::risk).toList());
  }

  private Object phase(PhaseState record) {
    Phase phase = view.phaseOf(record);
    return JsonTree.of(
        "kind",
        phase.kind().key(),
        "name",
        phase.name(),
        "start",
        record.start(),
        "seconds",
        record.end() - record.start(),
        "produced",
        record.produced(),
        "shortfall",
        record.shortfall(),
        "ramp_seconds",
        record.ramping(),
        "peak_lag",
        record.peakLag(),
        "outcome",
        record.outcome().name().toLowerCase(Locale.ROOT));
  }

  private Object topic(String name) {
    LoadTally.Volume volume = view.total().load().acknowledged(List.of(name));
    return JsonTree.of(
        "name", view.stored().header().names().topic(name),
        "messages", volume.messages(),
        "bytes", volume.bytes());
  }

  private Object group(String name) {
    RunNames names = view.stored().header().names();
    String table = names.tables().get(name);
    Optional<RecoveryResult> slowest = view.slowest(name);
    return JsonTree.of(
        "id", names.group(name),
        "table", table == null ? null : names.schema() + "." + table,
        "sink", view.sinkAssumed(name),
        "consumers", view.consumers(name),
        "peak_lag",
            slowest.isPresent()
                ? slowest.map(one -> one.groupRecovery().peakLag())
                : view.peakLag(name),
        "recovery_seconds", slowest.map(one -> one.groupRecovery().seconds()),
        "recovery_rate", slowest.map(RecoveryResult::rate),
        "rebalances", view.rebalances(name),
        "recoveries", view.recoveries(name).stream().map(JsonReport::recovery).toList(),
        "stretches", TuningPeriod.of(view, name).stream().map(JsonReport::stretch).toList(),
        "audit", view.audit(name).map(audit -> audit(audit, analysis.auditResult().checked(name))));
  }

  private static Object recovery(RecoveryResult recovery) {
    GroupRecovery groupRecovery = recovery.groupRecovery();
    return JsonTree.of(
        "phase",
        recovery.phase().name(),
        "budget_seconds",
        recovery.budget(),
        "start_lag",
        groupRecovery.startLag(),
        "peak_lag",
        groupRecovery.peakLag(),
        "recovery_seconds",
        groupRecovery.seconds(),
        "join_seconds",
        groupRecovery.joining(),
        "ramp_seconds",
        groupRecovery.ramping(),
        "recovery_rate",
        recovery.rate(),
        "exempt",
        recovery.exempt(),
        "disturbed_by",
        recovery.allGroups().disturbedBy(),
        "steps",
        groupRecovery.steps().stream().map(JsonReport::step).toList());
  }

  private static Object stretch(TuningPeriod stretch) {
    return JsonTree.of(
        "from",
        stretch.from(),
        "to",
        stretch.to(),
        "change",
        stretch.change(),
        "rate",
        stretch.rate());
  }

  private static Object fault(FaultCost cost) {
    return JsonTree.of(
        "number", cost.record().number(),
        "do", cost.kind(),
        "target", cost.record().target(),
        "begun", cost.record().begun(),
        "undone", cost.record().undone(),
        "noticed_seconds", cost.noticed(),
        "back_to_full_rate_seconds", cost.back(),
        "rate_before", cost.before(),
        "lowest_rate", cost.lowest(),
        "redelivered", cost.redelivered());
  }

  private static Object step(GroupRecovery.TakenStep step) {
    return JsonTree.of("elapsed", step.elapsed(), "lag", step.lag(), "cap", step.cap());
  }

  private static Object audit(GroupAudit audit, AuditScope checked) {
    return JsonTree.of(
        "checked",
        checked.key(),
        "acknowledged",
        audit.acknowledged(),
        "unconfirmed",
        audit.unconfirmed(),
        "stored",
        audit.stored(),
        "pending",
        audit.pending(),
        "lost",
        audit.lost(),
        "duplicated",
        audit.duplicated(),
        "reordered",
        audit.reordered(),
        "corrupt",
        audit.corrupt(),
        "redelivered",
        audit.redelivered(),
        "rejected",
        audit.rejected(),
        "most_common_rejection",
        audit.rejection(),
        "unchanged",
        audit.unchanged());
  }

  private static Object check(Check check) {
    return JsonTree.of(
        "expect", check.expect(),
        "observed", check.observed(),
        "result", check.key(),
        "text", check.seen());
  }

  private static Object event(TimelineEvent event) {
    return JsonTree.of(
        "elapsed", event.elapsed(), "type", event.type().key(), "text", event.text());
  }

  private static Object risk(Risk risk) {
    return JsonTree.of(
        "id", risk.id().key(),
        "severity", risk.severity().key(),
        "evidence", risk.evidence(),
        "advice", risk.advice());
  }
}
