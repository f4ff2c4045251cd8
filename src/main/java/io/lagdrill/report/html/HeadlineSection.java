package io.lagdrill.report.html;

import static java.util.stream.Collectors.joining;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.verdict.AuditResult;
import io.lagdrill.analysis.verdict.AuditScope;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.engine.EngineState;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.TimeSeries;
import io.lagdrill.report.text.AuditText;
import io.lagdrill.report.text.CheckText;
import io.lagdrill.report.text.ReportFormats;
import io.lagdrill.report.text.RiskText;
import io.lagdrill.report.text.VerdictText;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Builds the top of a run's page: a banner and a row of headline figures. */
record HeadlineSection(Analysis analysis, RunView view) {
  Block.Banner verdict() {
    String caveats =
        analysis.caveats().stream()
            .map(risk ->
                StringUtils.uncapitalize(RiskText.title(risk)) + " (" + risk.id().key() + ")")
            .collect(joining("; "));
    return new Block.Banner(
        Tone.of(analysis.verdict()),
        analysis.verdict().key(),
        ReportFormats.sentence(view, VerdictText.reason(analysis)),
        caveats.isEmpty() ? List.of() : List.of("Read with care: " + caveats + "."));
  }

  Block.Tiles results() {
    return new Block.Tiles(List.of(recovery(), backlog(), database(), audit()));
  }

  private Block.Tile recovery() {
    String label = "Recovery time";
    RecoveryResult slowest = view.slowest().orElse(null);
    if (slowest == null) {
      return new Block.Tile(label, "none", "no recovery began", Tone.MUTED);
    }
    String disturbed = slowest.allGroups().disturbedBy();
    String detail =
        disturbed != null
            ? "disturbed by " + disturbed
            : "%s of the %s budget; %s is %s"
                .formatted(
                    HumanFormat.percent(slowest.seconds() / slowest.budgetSeconds()),
                    HumanFormat.seconds(slowest.budgetSeconds()),
                    slowest.group(),
                    slowest.caughtUp() ? "the slowest" : "still behind");
    boolean inTime =
        slowest.caughtUp() && disturbed == null && slowest.seconds() <= slowest.budgetSeconds();
    Tone tone = slowest.missed() ? Tone.BAD : inTime ? Tone.GOOD : Tone.WARN;
    return new Block.Tile(label, ReportFormats.time(slowest), detail, tone);
  }

  private Block.Tile backlog() {
    OptionalDouble rate = view.recoveryRate();
    return new Block.Tile(
        "Peak backlog",
        ReportFormats.of(Dimension.COUNT, view.peakLag()),
        "messages"
            + (rate.isEmpty()
                ? ""
                : ", drained at "
                    + HumanFormat.rate(rate.getAsDouble())
                    + (view.groups().size() > 1 ? " by all groups together" : "")),
        Tone.PLAIN);
  }

  private Block.Tile database() {
    OptionalDouble peak = view.peakQps();
    if (peak.isEmpty()) {
      return new Block.Tile(
          "Database peak",
          view.drill().writesToDatabase() ? "unknown" : "none",
          view.drill().writesToDatabase() ? ReportFormats.UNKNOWN : "no group writes to it",
          Tone.MUTED);
    }
    Count declared = view.drill().postgres().capacity().qps();
    double used = declared == null ? 0 : peak.getAsDouble() / declared.value();
    long opens = view.breakerOpens();
    return new Block.Tile(
        "Database peak",
        HumanFormat.rate(peak.getAsDouble()),
        "statements (highest %d-second average)%s; %s"
            .formatted(
                RunView.DATABASE_WINDOW_SECONDS,
                declared == null ? "" : ", " + HumanFormat.percent(used) + " of capacity",
                opens == 0
                    ? "no breaker opened"
                    : "breakers opened " + HumanFormat.countOf(opens, "time")),
        opens > 0 || used > 1 ? Tone.WARN : Tone.PLAIN);
  }

  Block.Tile audit() {
    Check check = analysis.audit();
    if (check.skipped()) {
      return new Block.Tile("Audit", "not audited", "there are no rows to compare", Tone.MUTED);
    }
    if (check.result() != Verdict.PASS) {
      return new Block.Tile(
          "Audit",
          check.result() == Verdict.FAIL ? "failed" : "not done",
          CheckText.observed(check),
          Tone.of(check.result()));
    }
    AuditResult result = analysis.auditResult();
    boolean byMessage = !result.groups(AuditScope.MESSAGES).isEmpty();
    List<String> groups = result.groups(byMessage ? AuditScope.MESSAGES : AuditScope.COUNT);
    List<GroupAudit> audits = groups.stream().flatMap(group -> result.of(group).stream()).toList();
    StringJoiner detail = new StringJoiner("; ");
    detail.add(
        HumanFormat.exact(sum(audits, GroupAudit::stored))
            + (byMessage
                ? " stored, none lost or duplicated"
                : " rows added; " + AuditText.COUNT_CAVEAT));
    AuditText.addIfAny(detail, sum(audits, GroupAudit::rejected), "rejected");
    AuditText.addIfAny(detail, sum(audits, GroupAudit::unchanged), "changed nothing");
    AuditText.addIfAny(detail, sum(audits, GroupAudit::pending), "still in Kafka");
    int others = view.groups().size() - groups.size();
    if (others > 0) {
      detail.add(HumanFormat.countOf(others, "other group") + " not audited by message");
    }
    return new Block.Tile(
        "Audit",
        byMessage ? "clean" : "count matches",
        detail.toString(),
        !result.unstored().isEmpty() ? Tone.WARN : byMessage ? Tone.GOOD : Tone.PLAIN);
  }

  private static long sum(List<GroupAudit> audits, Function<GroupAudit, @Nullable Long> count) {
    return audits.stream()
        .mapToLong(audit -> Objects.requireNonNullElse(count.apply(audit), 0L))
        .sum();
  }

  Block.Banner progress() {
    EngineState state = view.state().orElse(null);
    String text =
        state == null
            ? "The groups are forming."
            : state.ending() != null
                ? "The drill is over, and the audit is under way."
                : "Phase %d of %d: %s, for %s so far."
                    .formatted(
                        state.current().index() + 1,
                        view.drill().phases().size(),
                        view.phaseOf(state.current()).name(),
                        HumanFormat.wholeSeconds(state.current().clock()));
    return new Block.Banner(
        Tone.PLAIN,
        state != null && state.overrides().paused() ? "paused" : "running",
        text,
        List.of());
  }

  Block.Tiles latestReadings() {
    TimeSeries series = view.stored().series();
    return new Block.Tiles(
        Stream.of(Signal.LAG, Signal.LOAD_RATE, Signal.DRAIN_RATE, Signal.DB_QPS)
            .map(signal -> {
              double value =
                  series.size() == 0 ? Double.NaN : series.value(signal.key(), series.size() - 1);
              return new Block.Tile(
                  signal.key(),
                  Double.isNaN(value) ? "unknown" : signal.dimension().format(value),
                  signal.description(),
                  Tone.PLAIN);
            })
            .toList());
  }
}
