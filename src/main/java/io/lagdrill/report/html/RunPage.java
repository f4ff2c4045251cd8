package io.lagdrill.report.html;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.risk.Risk;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.verdict.AuditResult;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.RiskId;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LatencyHistogram;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.report.text.CapacityConclusions;
import io.lagdrill.report.text.CheckText;
import io.lagdrill.report.text.HarmText;
import io.lagdrill.report.text.ReportFormats;
import io.lagdrill.report.text.RiskText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a run's report page, with the conclusions first and then the evidence for each. */
public final class RunPage {
  private static final int RISKS_PER_ROW = 3;
  private static final double[] PERCENTILES = {50, 95, 99, 99.9, 100};

  private final Analysis analysis;
  private final RunView view;
  private final Page page;

  private RunPage(Analysis analysis) {
    this.analysis = analysis;
    view = analysis.view();
    page =
        new Page(
            view.drill().name(),
            "%s of %s · %s · run %s"
                .formatted(
                    view.smoke()
                        ? "Smoke run"
                        : view.drill().search().isPresent()
                            ? "Search for the safe rate"
                            : "Backlog drill",
                    ReportFormats.started(view),
                    HumanFormat.wholeSeconds(view.elapsed()),
                    view.stored().header().run()));
  }

  public static Page finished(Analysis analysis) {
    RunPage report = new RunPage(analysis);
    Page page = report.page;
    if (report.view.drill().search().isPresent()) {
      return report.search();
    }
    CapacitySection capacity = new CapacitySection(analysis);
    HeadlineSection headlines = new HeadlineSection(analysis, report.view);
    page.add(headlines.verdict());
    CapacityConclusions.outage(analysis.capacity()).ifPresent(page::paragraph);
    page.add(headlines.results());
    List<String> answers = new ArrayList<>(capacity.conclusions());
    HarmText.conclusion(report.view).ifPresent(sentence -> answers.add(0, sentence));
    if (!answers.isEmpty()) {
      page.add(new Block.Bullets(answers));
    }
    report.risks();
    report.checks();
    report.recoveries();
    report.audits();
    ChartSection chartSection = new ChartSection(report.view);
    chartSection.addTo(page);
    new HarmSection(report.view, chartSection).addTo(page);
    capacity.addTo(page);
    report.details(chartSection);
    return page;
  }

  /** A search has no recovery, so its page has its answer in the place of the capacity figures. */
  private Page search() {
    page.add(new HeadlineSection(analysis, view).verdict());
    SearchSection search = new SearchSection(analysis, view);
    search.addAnswer(page);
    search.addSteps(page);
    ChartSection chartSection = new ChartSection(view);
    new HarmSection(view, chartSection).addTo(page);
    risks();
    checks();
    audits();
    chartSection.addTo(page);
    details(chartSection);
    return page;
  }

  /** Builds the page of a run in progress, which has no verdict, risks or capacity yet. */
  public static Page running(Analysis analysis) {
    RunPage report = new RunPage(analysis);
    HeadlineSection headlines = new HeadlineSection(analysis, report.view);
    report.page.add(headlines.progress());
    report.page.add(headlines.latestReadings());
    new SearchSection(analysis, report.view).addSteps(report.page);
    ChartSection chartSection = new ChartSection(report.view);
    chartSection.addTo(report.page);
    new HarmSection(report.view, chartSection).addTo(report.page);
    report.recoveries();
    report.audits();
    report.details(chartSection);
    return report.page;
  }

  private void details(ChartSection chartSection) {
    latency(chartSection);
    new TimelineSection(analysis, view).addTo(page);
    new SettingsSection(view).addTo(page);
  }

  private void risks() {
    List<Block.Finding> findings = analysis.risks().raised().stream().map(this::finding).toList();
    page.heading("Risks");
    if (findings.isEmpty()) {
      page.paragraph("None was found.");
    }
    for (int from = 0; from < findings.size(); from += RISKS_PER_ROW) {
      page.add(
          new Block.Findings(
              findings.subList(from, Math.min(findings.size(), from + RISKS_PER_ROW))));
    }
    Table unchecked = Table.of("Risk", "Why it was not checked");
    analysis
        .risks()
        .unchecked()
        .forEach((id, why) -> unchecked.row(id.key(), RiskText.missing(why)));
    page.add(
        unchecked.foldedBehind(
            "%d of the %d risks could not be checked"
                .formatted(unchecked.rows().size(), RiskId.values().length)));
  }

  private Block.Finding finding(Risk risk) {
    Tone tone =
        switch (risk.severity()) {
          case HIGH -> Tone.BAD;
          case MEDIUM -> Tone.WARN;
          case LOW -> Tone.MUTED;
        };
    return new Block.Finding(
        tone,
        risk.severity().key(),
        RiskText.title(risk),
        risk.id().key(),
        ReportFormats.sentence(view, RiskText.evidence(risk)),
        RiskText.advice(risk));
  }

  private void checks() {
    page.heading("Expected and observed");
    Table table = Table.of("Result", "Expected", "Observed");
    for (Check check : analysis.checks()) {
      table.row(
          new Table.Cell(check.key(), check.skipped() ? Tone.MUTED : Tone.of(check.result())),
          CheckText.expected(check),
          CheckText.observed(check));
    }
    page.add(table);
  }

  private void recoveries() {
    Table table =
        Table.of(
            "Group",
            "Phase",
            "Sink assumed",
            "Consumers",
            "Backlog",
            "Recovery",
            "Budget",
            "Sustained rate");
    for (RecoveryResult one : view.recoveries()) {

      table.row(
          one.group(),
          one.phase().name(),
          ReportFormats.sink(view, one.group()),
          view.consumers(one.group()),
          ReportFormats.of(Dimension.COUNT, one.knownStartLag()),
          new Table.Cell(
              ReportFormats.time(one),
              one.missed() ? Tone.BAD : Tone.PLAIN,
              ReportFormats.delays(view, one)),
          one.exempt() ? "exempt" : HumanFormat.seconds(one.budgetSeconds()),
          ReportFormats.of(Dimension.RATE, view.rate(one)));
    }
    page.table("Recovery by group", table);
  }

  private void audits() {
    Table audits =
        Table.of(
            "Group",
            "Checked",
            "Acknowledged",
            "Unconfirmed",
            "Stored",
            "Pending",
            "Rejected",
            "Changed nothing",
            "Redelivered",
            "Lost",
            "Duplicated",
            "Reordered",
            "Corrupt");
    for (AuditResult.Audited group : analysis.auditResult().audited()) {
      GroupAudit audit = group.counts();
      audits.row(
          group.name(),
          group.scope().key(),
          count(audit.acknowledged()),
          count(audit.unconfirmed()),
          count(audit.stored()),
          count(audit.pending()),
          count(audit.rejected()),
          count(audit.unchanged()),
          count(audit.redelivered()),
          errorCount(audit.lost()),
          errorCount(audit.duplicated()),
          errorCount(audit.reordered()),
          errorCount(audit.corrupt()));
    }
    page.table("Audit: what the brokers acknowledged against what is in Postgres", audits);
  }

  private static Table.Cell count(@Nullable Long count) {
    return count == null
        ? new Table.Cell("n/a", Tone.MUTED)
        : new Table.Cell(HumanFormat.exact(count), Tone.PLAIN);
  }

  private static Table.Cell errorCount(@Nullable Long count) {
    return count != null && count > 0
        ? new Table.Cell(HumanFormat.exact(count), Tone.BAD)
        : count(count);
  }

  private void latency(ChartSection chartSection) {
    Table table = Table.of("Over the whole run", "p50", "p95", "p99", "p99.9", "Max");
    percentiles(table, "Produce, from due to acknowledged", view.total().load().latency());
    for (String group : view.groups()) {
      GroupTally tally = view.total().group(group);
      percentiles(table, group + ": from due to committed", tally.latency());
      percentiles(table, group + ": one transaction", tally.writeLatency());
      percentiles(table, group + ": wait for a connection", tally.poolWait());
    }
    if (!table.rows().isEmpty() && view.stored().series().size() > 1) {
      page.heading("Latency");
      page.add(table);
      page.add(chartSection.latency());
    }
  }

  private static void percentiles(Table table, String what, LatencyHistogram latencies) {
    if (latencies.percentile(100).isPresent()) {
      table.row(
          Stream.concat(
                  Stream.of(what),
                  Arrays.stream(PERCENTILES)
                      .mapToObj(
                          at -> ReportFormats.of(Dimension.SECONDS, latencies.percentile(at))))
              .toArray());
    }
  }
}
