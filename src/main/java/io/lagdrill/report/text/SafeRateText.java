package io.lagdrill.report.text;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.lagdrill.analysis.capacity.SafeRate;
import io.lagdrill.analysis.capacity.Survival;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.verdict.CheckObservation;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.SinkSpec;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/** Puts the result of a search for the safe rate into words, tables and lines to paste. */
public record SafeRateText(RunView view, SafeRate answer) {
  /** This introduces the {@link #settings}. */
  public static final String SETTINGS = "These lines keep a drill just under the safe rate:";

  /** This says how to apply the rate outside a drill. */
  public static final String IN_PRODUCTION =
      "In production, limit each consumer to its rate in the application. A Kafka quota does not"
          + " protect a database: it holds only a long average, and lets bursts through.";

  private static final MathContext ROUNDED_DOWN = new MathContext(3, RoundingMode.DOWN);

  /** Returns the answer as a clause. */
  static String headline(SafeRate answer) {
    String rate = HumanFormat.rate(answer.rate());
    String limitedBy = answer.limitedBy();
    if (limitedBy == null) {
      List<String> capped =
          answer.groups().entrySet().stream()
              .filter(group -> group.getValue().atMaxRate())
              .map(Map.Entry::getKey)
              .toList();
      return "no limit broke at "
          + rate
          + ", and the consumers are the limit: "
          + (capped.isEmpty()
              ? "they drain no faster"
              : "max_rate holds " + AuditText.names(capped) + " back");
    }
    String found =
        "the safe drain rate is %s, limited by %s at %s"
            .formatted(
                rate,
                limit(limitedBy, answer.limitedByCanary()),
                HumanFormat.rate(answer.high().orElseThrow()));
    return answer.belowNormalTraffic() ? "even normal traffic breaks a limit: " + found : found;
  }

  static String noAnswer(CheckObservation.NoSafeRate it) {
    String limit = limit(requireNonNullElse(it.result().limitedBy(), ""), it.canary());
    return switch (it.result().outcome()) {
      case LOWEST_RATE_BREAKS ->
          "even %s breaks the limit of %s, at %s"
              .formatted(
                  it.liveTraffic() ? "the live traffic alone" : "the lowest rate",
                  limit,
                  HumanFormat.rate(it.last().allowedRate()));
      case BROKEN_AT_REST ->
          "the limit of %s stayed broken for %s with the drain stopped"
              .formatted(limit, HumanFormat.wholeSeconds(it.last().seconds()));
      case NOISY, ANSWERED ->
          "noise hides the answer: the limit of "
              + limit
              + " broke at rates that kept it at other times. Search again when the servers are"
              + " quieter, or set a limit that holds without a backlog";
    };
  }

  private static String limit(String name, boolean canary) {
    return canary ? "the canary " + name : "the guard \"" + name + "\"";
  }

  /** Returns sentences on how the rate was confirmed, and what it means for a recovery. */
  public List<String> conclusions() {
    List<String> sentences = new ArrayList<>(List.of(confirmation(), recovery()));
    answer.longestOutage().ifPresent(outage -> sentences.add(outage(outage)));
    return sentences;
  }

  private String confirmation() {
    double traffic = answer.traffic().orElse(0);
    String checkpoint =
        answer.hold().checkpoint()
            ? ", through the start of a Postgres checkpoint."
            : view.drill().writesToDatabase()
                ? ". No Postgres checkpoint began in time to be seen, and one may slow the database"
                    + " further."
                : ".";
    return "It was held for %s %s%s"
        .formatted(
            HumanFormat.wholeSeconds(answer.hold().seconds()),
            traffic >= 1
                ? "under live traffic of " + HumanFormat.rate(traffic)
                : "without live traffic",
            checkpoint);
  }

  private String recovery() {
    String backlog = "the drill's backlog of " + HumanFormat.count(answer.backlog());
    return Double.isInfinite(answer.recoverySeconds())
        ? "At this rate " + backlog + " never drains under that traffic."
        : "At this rate, and without steps, %s takes %s to drain, which is %s."
            .formatted(
                backlog,
                ReportFormats.seconds(answer.recoverySeconds()),
                againstBudget(answer.recoverySeconds()));
  }

  private String outage(SafeRate.Outage longest) {
    String traffic =
        "Under normal traffic ("
            + HumanFormat.rate(view.drill().workload().normalPerSecond())
            + ")";
    if (longest.seconds() == 0 && longest.limit() == Survival.Limit.BUDGET) {
      return traffic + " the consumers never catch up after an outage.";
    }
    Duration asked = view.drill().forecast().outage();
    return "%s the consumers can be down for %s %s.%s"
        .formatted(
            traffic,
            ReportFormats.seconds(longest.seconds()),
            switch (longest.limit()) {
              case BUDGET -> "and still catch up within the budget";
              case DISK -> "before the disks of the drill's brokers are full";
              case RETENTION -> "before retention deletes unread messages";
            },
            asked == null
                ? ""
                : " An outage of %s takes %s to drain, which is %s."
                    .formatted(
                        HumanFormat.duration(asked),
                        ReportFormats.seconds(answer.outageRecoverySeconds().orElseThrow()),
                        againstBudget(answer.outageRecoverySeconds().orElseThrow())));
  }

  private String againstBudget(double seconds) {
    return (seconds <= answer.budgetSeconds() ? "within" : "over")
        + " the budget of "
        + HumanFormat.seconds(answer.budgetSeconds());
  }

  /** Returns the headings and a row for each group. */
  public List<List<String>> groupTable() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("group", "sink", "safe rate", "consumers", "each", "note"));
    answer
        .groups()
        .forEach((name, group) ->
            rows.add(
                List.of(
                    name,
                    ReportFormats.sink(view, name),
                    HumanFormat.rate(group.rate()),
                    Integer.toString(group.consumers()),
                    HumanFormat.rate(group.perConsumer()),
                    !group.steered()
                        ? "kept up with its traffic"
                        : group.atMaxRate()
                            ? "at its max_rate"
                            : group.saturated() ? "drains no faster" : capped(name))));
    return rows;
  }

  /**
   * A cap makes a group's transactions smaller, and the answer holds only for transactions of that
   * size.
   */
  private String capped(String group) {
    SinkSpec sink = view.sink(group);
    int rows =
        sink.transactionRows(answer.hold().caps().getOrDefault(group, Double.POSITIVE_INFINITY));
    return view.drill().group(group).writesToDatabase() && rows < sink.transactionRows()
        ? "capped, with at most " + HumanFormat.exact(rows) + " in a transaction"
        : "capped";
  }

  /** Returns the database's rates at the safe rate as a sentence, if they were read. */
  public Optional<String> database() {
    return answer.database().isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Meanwhile the whole database ran at "
                + answer.database().entrySet().stream()
                    .map(rate -> rate.getKey().key() + " " + HumanFormat.rate(rate.getValue()))
                    .collect(joining(", "))
                + ".");
  }

  /** Returns the settings that hold a drill to the safe rate, as lines of a drill file. */
  public String settings() {
    StringJoiner lines = new StringJoiner("\n");
    if (!answer.database().isEmpty()) {
      lines
          .add(view.drill().postgres().sandboxed() ? "postgres:\n  url: sandbox" : "postgres:")
          .add(
              answer.database().entrySet().stream()
                  .map(rate -> capacityKey(rate.getKey()) + ": " + roundedDown(rate.getValue()))
                  .collect(joining(", ", "  capacity: {", "}")));
    }
    List<Signal> guarded =
        answer.database().keySet().stream().filter(this::followsTheDrain).toList();
    lines.add("guards:");
    guarded.forEach(signal -> lines.add(guard(signal.key() + " > 100%")));
    answer
        .hold()
        .caps()
        .keySet()
        .forEach(group ->
            lines.add(
                guard(
                    (view.groups().size() == 1
                            ? Signal.DRAIN_RATE.key()
                            : Signal.DRAIN_RATE.key(group))
                        + " > "
                        + roundedDown(answer.hold().rate(group))
                        + "/s")));
    return lines.toString();
  }

  /** Returns the key under {@code postgres.capacity} for one of the database's rates. */
  public static String capacityKey(Signal signal) {
    return signal.key().substring("db.".length());
  }

  /** A cap changes the size of transactions, and a bulk sink's statements with it. */
  private boolean followsTheDrain(Signal signal) {
    return signal == Signal.DB_ROWS
        || (signal == Signal.DB_QPS
            && view.groups().stream()
                .filter(group -> view.drill().group(group).writesToDatabase())
                .allMatch(group -> view.sink(group).mode().sendsStatementPerMessage()));
  }

  private static String guard(String condition) {
    // A group's name may hold characters that mean something in YAML.
    String text =
        condition.matches("[\\w .>%/-]+") ? condition : "'" + condition.replace("'", "''") + "'";
    return "  - {when: " + text + ", during: recovery, then: throttle_drain}";
  }

  private static String roundedDown(double rate) {
    return new Count(Math.max(1, BigDecimal.valueOf(rate).round(ROUNDED_DOWN).longValue())).text();
  }
}
