package io.lagdrill.report;

import static java.util.stream.Collectors.joining;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.AuditResult;
import io.lagdrill.analysis.Check;
import io.lagdrill.analysis.Checked;
import io.lagdrill.analysis.Facts;
import io.lagdrill.analysis.Recovery;
import io.lagdrill.analysis.Verdict;
import io.lagdrill.engine.State;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.Series;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Count;
import io.lagdrill.unit.Dimension;
import io.lagdrill.unit.Human;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The top of a run's page. */
record Headlines(Analysis analysis, Facts facts) {
  Block.Banner verdict() {
    String caveats =
        analysis.caveats().stream()
            .map(risk -> StringUtils.uncapitalize(risk.title()) + " (" + risk.id().key() + ")")
            .collect(joining("; "));
    return new Block.Banner(
        Tone.of(analysis.verdict()),
        analysis.verdict().key(),
        Words.sentence(facts, analysis.reason()),
        caveats.isEmpty() ? List.of() : List.of("Read with care: " + caveats + "."));
  }

  Block.Tiles results() {
    return new Block.Tiles(List.of(recovery(), backlog(), database(), audit()));
  }

  private Block.Tile recovery() {
    String label = "Recovery time";
    Recovery slowest = facts.slowest().orElse(null);
    if (slowest == null) {
      return new Block.Tile(label, "none", "no recovery began", Tone.MUTED);
    }
    String disturbed = slowest.whole().disturbedBy();
    String detail =
        disturbed != null
            ? "disturbed by " + disturbed
            : "%s of the %s budget; %s is %s"
                .formatted(
                    Human.percent(slowest.spent() / slowest.budget()),
                    Human.seconds(slowest.budget()),
                    slowest.group(),
                    slowest.caughtUp() ? "the slowest" : "still behind");
    boolean inTime = slowest.caughtUp() && disturbed == null && slowest.spent() <= slowest.budget();
    Tone tone = slowest.missed() ? Tone.BAD : inTime ? Tone.GOOD : Tone.WARN;
    return new Block.Tile(label, Words.time(slowest), detail, tone);
  }

  private Block.Tile backlog() {
    OptionalDouble rate = facts.recoveryRate();
    return new Block.Tile(
        "Peak backlog",
        Words.of(Dimension.COUNT, facts.peakLag()),
        "messages"
            + (rate.isEmpty()
                ? ""
                : ", drained at "
                    + Human.rate(rate.getAsDouble())
                    + (facts.groups().size() > 1 ? " by all groups together" : "")),
        Tone.PLAIN);
  }

  private Block.Tile database() {
    OptionalDouble peak = facts.peakQps();
    if (peak.isEmpty()) {
      return new Block.Tile(
          "Database peak",
          facts.drill().writesToDatabase() ? "unknown" : "none",
          facts.drill().writesToDatabase() ? Words.UNKNOWN : "no group writes to it",
          Tone.MUTED);
    }
    Count declared = facts.drill().postgres().capacity().qps();
    double used = declared == null ? 0 : peak.getAsDouble() / declared.value();
    long opens = facts.breakerOpens();
    return new Block.Tile(
        "Database peak",
        Human.rate(peak.getAsDouble()),
        "statements over 10s%s; %s"
            .formatted(
                declared == null ? "" : ", " + Human.percent(used) + " of capacity",
                opens == 0 ? "no breaker opened" : "breakers opened " + Human.many(opens, "time")),
        opens > 0 || used > 1 ? Tone.WARN : Tone.PLAIN);
  }

  private Block.Tile audit() {
    Check check = analysis.audit();
    if (check.skipped()) {
      return new Block.Tile("Audit", "not audited", "there are no rows to compare", Tone.MUTED);
    }
    if (check.result() != Verdict.PASS) {
      return new Block.Tile(
          "Audit",
          check.result() == Verdict.FAIL ? "failed" : "not done",
          check.seen(),
          Tone.of(check.result()));
    }
    AuditResult result = analysis.auditResult();
    boolean byMessage = !result.groups(Checked.MESSAGES).isEmpty();
    List<String> groups = result.groups(byMessage ? Checked.MESSAGES : Checked.COUNT);
    List<GroupAudit> audits = groups.stream().flatMap(group -> result.of(group).stream()).toList();
    StringJoiner detail = new StringJoiner("; ");
    detail.add(
        Human.exact(sum(audits, GroupAudit::stored))
            + (byMessage
                ? " stored, none lost or doubled"
                : " rows added; a loss and a double would cancel out"));
    BiConsumer<Long, String> ifAny =
        (count, what) -> {
          if (count > 0) {
            detail.add(Human.exact(count) + what);
          }
        };
    ifAny.accept(sum(audits, GroupAudit::rejected), " rejected");
    ifAny.accept(sum(audits, GroupAudit::unchanged), " changed nothing");
    ifAny.accept(sum(audits, GroupAudit::pending), " still in Kafka");
    int others = facts.groups().size() - groups.size();
    if (others > 0) {
      detail.add(Human.many(others, "other group") + " not audited by message");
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
    State state = facts.state().orElse(null);
    String text =
        state == null
            ? "The groups are forming."
            : state.ending() != null
                ? "The drill is over, and the audit is under way."
                : "Phase %d of %d: %s, for %s so far."
                    .formatted(
                        state.current().index() + 1,
                        facts.drill().phases().size(),
                        facts.phaseOf(state.current()).name(),
                        Human.seconds(Math.rint(state.current().clock())));
    return new Block.Banner(
        Tone.PLAIN,
        state != null && state.steering().paused() ? "paused" : "running",
        text,
        List.of());
  }

  Block.Tiles now() {
    Series series = facts.run().series();
    return new Block.Tiles(
        Stream.of(Signal.LAG, Signal.LOAD_RATE, Signal.DRAIN_RATE, Signal.DB_QPS)
            .map(
                signal -> {
                  double value =
                      series.size() == 0
                          ? Double.NaN
                          : series.value(signal.key(), series.size() - 1);
                  return new Block.Tile(
                      signal.key(),
                      Double.isNaN(value) ? "unknown" : signal.dimension().format(value),
                      signal.meaning(),
                      Tone.PLAIN);
                })
            .toList());
  }
}
