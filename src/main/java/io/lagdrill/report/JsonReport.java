package io.lagdrill.report;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.Check;
import io.lagdrill.analysis.Checked;
import io.lagdrill.analysis.Facts;
import io.lagdrill.analysis.FaultCost;
import io.lagdrill.analysis.Recovery;
import io.lagdrill.analysis.Risk;
import io.lagdrill.analysis.Tuned;
import io.lagdrill.clients.RunNames;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.Landing;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.Header;
import io.lagdrill.journal.Rig;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.LoadTally;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** {@code report.json}. Figures are in messages, bytes, seconds and shares from 0 to 1. */
record JsonReport(Analysis analysis, Facts facts) {
  static final int FORMAT = 1;

  static String of(Analysis analysis) {
    return Tree.json(new JsonReport(analysis, analysis.facts()).tree(), true) + "\n";
  }

  private Object tree() {
    Header header = facts.run().header();
    return Tree.of(
        "format", FORMAT,
        "run", header.run(),
        "name", facts.drill().name(),
        "started", Instant.ofEpochMilli(header.startedMillis()).toString(),
        "smoke", facts.smoke(),
        "verdict", analysis.verdict().key(),
        "reason", analysis.reason(),
        "caveats", analysis.caveats().stream().map(risk -> risk.id().key()).toList(),
        "phases", facts.phases().stream().map(this::phase).toList(),
        "topics", Tree.byName(facts.drill().workload().topicNames(), this::topic),
        "groups", Tree.byName(facts.groups(), this::group),
        "checks", analysis.checks().stream().map(JsonReport::check).toList(),
        "events", facts.run().events().stream().map(JsonReport::event).toList(),
        "faults", analysis.faults().stream().map(JsonReport::fault).toList(),
        "sources", Optional.ofNullable(facts.run().rig()).map(Rig::origins),
        "capacity", CapacityJson.of(analysis.capacity()),
        "unchecked_risks",
            analysis.risks().unchecked().entrySet().stream()
                .map(one -> Tree.of("id", one.getKey().key(), "lacks", one.getValue()))
                .toList(),
        "risks", analysis.risks().raised().stream().map(JsonReport::risk).toList());
  }

  private Object phase(PhaseRecord record) {
    Phase phase = facts.phaseOf(record);
    return Tree.of(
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
    LoadTally.Volume volume = facts.total().load().acknowledged(List.of(name));
    return Tree.of(
        "name", facts.run().header().names().topic(name),
        "messages", volume.messages(),
        "bytes", volume.bytes());
  }

  private Object group(String name) {
    RunNames names = facts.run().header().names();
    String table = names.tables().get(name);
    Optional<Recovery> slowest = facts.slowest(name);
    return Tree.of(
        "id", names.group(name),
        "table", table == null ? null : names.schema() + "." + table,
        "sink", facts.sinkAssumed(name),
        "consumers", facts.consumers(name),
        "peak_lag",
            slowest.isPresent() ? slowest.map(one -> one.landing().peakLag()) : facts.peakLag(name),
        "recovery_seconds", slowest.map(one -> one.landing().seconds()),
        "recovery_rate", slowest.map(Recovery::rate),
        "rebalances", facts.rebalances(name),
        "recoveries", facts.recoveries(name).stream().map(JsonReport::recovery).toList(),
        "stretches", Tuned.of(facts, name).stream().map(JsonReport::stretch).toList(),
        "audit",
            facts.audit(name).map(audit -> audit(audit, analysis.auditResult().checked(name))));
  }

  private static Object recovery(Recovery recovery) {
    Landing landing = recovery.landing();
    return Tree.of(
        "phase",
        recovery.phase().name(),
        "budget_seconds",
        recovery.budget(),
        "start_lag",
        landing.startLag(),
        "peak_lag",
        landing.peakLag(),
        "recovery_seconds",
        landing.seconds(),
        "join_seconds",
        landing.joining(),
        "ramp_seconds",
        landing.ramping(),
        "recovery_rate",
        recovery.rate(),
        "exempt",
        recovery.exempt(),
        "disturbed_by",
        recovery.whole().disturbedBy(),
        "steps",
        landing.steps().stream().map(JsonReport::step).toList());
  }

  private static Object stretch(Tuned stretch) {
    return Tree.of(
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
    return Tree.of(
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

  private static Object step(Landing.Taken step) {
    return Tree.of("elapsed", step.elapsed(), "lag", step.lag(), "cap", step.cap());
  }

  private static Object audit(GroupAudit audit, Checked checked) {
    return Tree.of(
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
    return Tree.of(
        "expect", check.expect(),
        "observed", check.observed(),
        "result", check.key(),
        "text", check.seen());
  }

  private static Object event(Event event) {
    return Tree.of("elapsed", event.elapsed(), "type", event.type().key(), "text", event.text());
  }

  private static Object risk(Risk risk) {
    return Tree.of(
        "id", risk.id().key(),
        "severity", risk.severity().key(),
        "evidence", risk.evidence(),
        "advice", risk.advice());
  }
}
