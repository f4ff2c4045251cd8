package io.lagdrill.report;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.Check;
import io.lagdrill.analysis.Facts;
import io.lagdrill.analysis.Recovery;
import io.lagdrill.analysis.Risk;
import io.lagdrill.drill.RiskId;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.protocol.Latencies;
import io.lagdrill.unit.Dimension;
import io.lagdrill.unit.Human;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's report for people: the conclusions first, and then the evidence for each. */
final class RunPage {
  private static final int WORST_RISKS = 3;
  private static final double[] PERCENTILES = {50, 95, 99, 99.9, 100};

  private final Analysis analysis;
  private final Facts facts;
  private final Page page;

  private RunPage(Analysis analysis) {
    this.analysis = analysis;
    facts = analysis.facts();
    page =
        new Page(
            facts.drill().name(),
            "%s of %s · %s · run %s"
                .formatted(
                    facts.smoke() ? "Smoke run" : "Backlog drill",
                    Words.started(facts),
                    Human.seconds(Math.rint(facts.elapsed())),
                    facts.run().header().run()));
  }

  static Page finished(Analysis analysis) {
    RunPage report = new RunPage(analysis);
    Page page = report.page;
    CapacityPart capacity = new CapacityPart(analysis);
    Headlines headlines = new Headlines(analysis, report.facts);
    page.add(headlines.verdict());
    page.add(headlines.results());
    List<String> answers = capacity.answers();
    if (!answers.isEmpty()) {
      page.add(new Block.Bullets(answers));
    }
    report.risks();
    report.checks();
    report.groups();
    Curves curves = new Curves(report.facts);
    curves.addTo(page);
    capacity.addTo(page);
    report.details(curves);
    return page;
  }

  /** Without the conclusions that only a finished run has. */
  static Page running(Analysis analysis) {
    RunPage report = new RunPage(analysis);
    Headlines headlines = new Headlines(analysis, report.facts);
    report.page.add(headlines.progress());
    report.page.add(headlines.now());
    Curves curves = new Curves(report.facts);
    curves.addTo(report.page);
    report.groups();
    report.details(curves);
    return report.page;
  }

  private void details(Curves curves) {
    latency(curves);
    new Happenings(analysis, facts).addTo(page);
    new Setup(facts).addTo(page);
  }

  private void risks() {
    List<Block.Finding> findings = analysis.risks().raised().stream().map(this::finding).toList();
    page.heading("Risks");
    if (findings.isEmpty()) {
      page.paragraph("None was found.");
    }
    for (int from = 0; from < findings.size(); from += WORST_RISKS) {
      page.add(
          new Block.Findings(
              findings.subList(from, Math.min(findings.size(), from + WORST_RISKS))));
    }
    Table unchecked = Table.of("Risk", "What is lacking");
    analysis.risks().unchecked().forEach((id, why) -> unchecked.row(id.key(), why));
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
        risk.title(),
        risk.id().key(),
        Words.sentence(facts, risk.evidence()),
        risk.advice());
  }

  private void checks() {
    page.heading("Expected and observed");
    Table table = Table.of("Result", "Expected", "Observed");
    for (Check check : analysis.checks()) {
      table.row(
          new Table.Cell(check.key(), check.skipped() ? Tone.MUTED : Tone.of(check.result())),
          check.expect(),
          check.seen());
    }
    page.add(table);
  }

  private void groups() {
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
    for (Recovery one : facts.recoveries()) {

      table.row(
          one.group(),
          one.phase().name(),
          facts.sinkAssumed(one.group()),
          facts.consumers(one.group()),
          Words.of(Dimension.COUNT, one.knownStartLag()),
          new Table.Cell(
              Words.time(one), one.missed() ? Tone.BAD : Tone.PLAIN, Words.delays(facts, one)),
          one.exempt() ? "exempt" : Human.seconds(one.budget()),
          Words.of(Dimension.RATE, one.rate()));
    }
    page.table("Recovery by group", table);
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
    for (String group : facts.groups()) {
      facts
          .audit(group)
          .ifPresent(
              audit ->
                  audits.row(
                      group,
                      analysis.auditResult().checked(group).key(),
                      count(audit.acknowledged()),
                      count(audit.unconfirmed()),
                      count(audit.stored()),
                      count(audit.pending()),
                      count(audit.rejected()),
                      count(audit.unchanged()),
                      count(audit.redelivered()),
                      wrong(audit.lost()),
                      wrong(audit.duplicated()),
                      wrong(audit.reordered()),
                      wrong(audit.corrupt())));
    }
    page.table("Audit: what the brokers acknowledged against what is in Postgres", audits);
  }

  private static Table.Cell count(@Nullable Long count) {
    return count == null
        ? new Table.Cell("n/a", Tone.MUTED)
        : new Table.Cell(Human.exact(count), Tone.PLAIN);
  }

  private static Table.Cell wrong(@Nullable Long count) {
    return count != null && count > 0 ? new Table.Cell(Human.exact(count), Tone.BAD) : count(count);
  }

  private void latency(Curves curves) {
    Table table = Table.of("Over the whole run", "p50", "p95", "p99", "p99.9", "Most");
    percentiles(table, "Produce, from due to acknowledged", facts.total().load().latency());
    for (String group : facts.groups()) {
      GroupTally tally = facts.total().group(group);
      percentiles(table, group + ": from due to committed", tally.latency());
      percentiles(table, group + ": one transaction", tally.writeLatency());
      percentiles(table, group + ": wait for a connection", tally.poolWait());
    }
    if (!table.rows().isEmpty() && facts.run().series().size() > 1) {
      page.heading("Latency");
      page.add(table);
      page.add(curves.latency());
    }
  }

  private static void percentiles(Table table, String what, Latencies latencies) {
    if (latencies.percentile(100).isPresent()) {
      table.row(
          Stream.concat(
                  Stream.of(what),
                  Arrays.stream(PERCENTILES)
                      .mapToObj(at -> Words.of(Dimension.SECONDS, latencies.percentile(at))))
              .toArray());
    }
  }
}
