package io.lagdrill.report.text;

import static java.util.stream.Collectors.joining;

import io.lagdrill.analysis.capacity.Assumption;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.capacity.Forecast;
import io.lagdrill.analysis.capacity.RecoveryModel;
import io.lagdrill.analysis.capacity.Survival;
import io.lagdrill.analysis.risk.Risk;
import io.lagdrill.core.unit.HumanFormat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.commons.lang3.StringUtils;

/** Puts a forecast into words. */
public record ForecastText(Forecast forecast) {
  /** Returns the answer in one to three sentences. Data loss comes first. */
  public String headline() {
    Survival survival = forecast.survival();
    StringJoiner sentences = new StringJoiner(" ");
    Duration outage = forecast.scenario().outage();
    String backlog =
        "a backlog of %s %s"
            .formatted(
                HumanFormat.count(forecast.scenario().backlog()),
                forecast.traffic() == 0
                    ? "with producers stopped"
                    : "under " + HumanFormat.rate(forecast.traffic()) + " of traffic");
    Optional<String> loss = loss();
    if (outage != null) {
      Boolean survives = survival.survives();
      sentences.add(
          "The pipeline %s an outage of %s at %s%s."
              .formatted(
                  survives == null ? "may not survive" : survives ? "survives" : "does not survive",
                  HumanFormat.duration(outage),
                  HumanFormat.rate(forecast.outageTraffic()),
                  loss.map(text ->
                          (survival.lossIsCertain() ? ": " : ", and it may lose data: ") + text)
                      .orElse("")));
    } else {
      loss.ifPresent(text ->
          sentences.add(
              "Data %s lost: %s.".formatted(survival.lossIsCertain() ? "is" : "may be", text)));
    }
    sentences.add(
        loss.isPresent()
            ? "If nothing were lost, %s would %s."
                .formatted(backlog, recovery("recover", "take", "never catch up"))
            : "%s %s."
                .formatted(
                    StringUtils.capitalize(backlog),
                    recovery(
                        "recovers",
                        "takes",
                        "never catches up, so data is lost in the end unless producers are held"
                            + " back")));
    survival
        .unchecked()
        .forEach(missing ->
            sentences.add("Not everything could be checked: " + AssumptionText.of(missing) + "."));
    return sentences.toString();
  }

  private Optional<String> loss() {
    Survival survival = forecast.survival();
    Assumption.Retention retention = survival.retention();
    if (survival.loss() == Survival.Limit.DISK) {
      return Optional.of(
          "the disks of the drill's brokers are full after %s messages%s"
              .formatted(
                  CapacityText.value(survival.disk()),
                  !survival.lossIsCertain() && survival.disk().low() < survival.disk().value()
                      ? ", or after "
                          + HumanFormat.count(survival.disk().low())
                          + " if they do not compress"
                      : ""));
    }
    if (survival.loss() != Survival.Limit.RETENTION || retention == null) {
      return Optional.empty();
    }
    String keeps =
        "topic %s keeps %s of traffic"
            .formatted(retention.topic(), HumanFormat.seconds(retention.seconds()));
    return Optional.of(
        survival.messagesLost() > 0
            ? "%s, so retention deletes about %s messages unread"
                .formatted(keeps, HumanFormat.count(survival.messagesLost()))
            : keeps + ", which a slow recovery exceeds");
  }

  private String recovery(String recovers, String takes, String never) {
    CapacityFigure time = forecast.time();
    double budget = forecast.budgetSeconds();
    String ofBudget = " the budget of " + HumanFormat.seconds(budget);
    return switch (time.kind()) {
      case NEVER_CATCHES_UP -> never;
      case AT_LEAST ->
          "%s %s to recover, %s"
              .formatted(
                  takes,
                  CapacityText.value(time),
                  time.low() > budget
                      ? "over" + ofBudget
                      : "and this drill cannot show that it stays within" + ofBudget);
      case NUMBER, NO_STEPS, NOT_MEASURED ->
          "%s in about %s (%s), %s%s"
              .formatted(
                  recovers,
                  CapacityText.value(time),
                  CapacityText.rangeAndBasis(time),
                  time.low() > budget
                      ? "over"
                      : time.value() > budget
                          ? "probably over"
                          : time.high() > budget ? "close to" : "within",
                  ofBudget);
    };
  }

  /** Lists what the forecast assumes, beginning with each group's rate in it. */
  public List<String> assumptions(List<Risk> caveats) {
    RecoveryModel model = forecast.model();
    List<String> lines = new ArrayList<>();
    forecast
        .groups()
        .forEach((name, group) -> {
          if (Double.isFinite(group.meanRate())) {
            lines.add(meanRate(name, group));
          }
          group
              .smallestDrill()
              .ifPresent(backlog ->
                  lines.add(
                      "This drill gives no upper bound for %s. The smallest that would is one with a backlog of about %s."
                          .formatted(name, HumanFormat.count(backlog))));
          if (group.consumers() > model.view().consumers(name)) {
            lines.add(AssumptionText.ofAddedConsumers(model, name));
          }
        });
    lines.addAll(AssumptionText.ofModel(model));
    caveats.forEach(risk -> lines.add("%s (%s).".formatted(RiskText.title(risk), risk.id().key())));
    return lines;
  }

  private static String meanRate(String name, Forecast.GroupForecast group) {
    String brakes =
        group.brakes().stream()
            .map(brake ->
                switch (brake) {
                  case GUARD -> "a throttle_drain guard";
                  case STEPS -> "the steps";
                  case SLOWDOWN -> "its slowdown";
                })
            .collect(joining(" and "));
    return "In this recovery %s drains %s on average%s."
        .formatted(
            name,
            HumanFormat.rate(group.meanRate()),
            brakes.isEmpty() ? "" : ", which allows for " + brakes);
  }

  /** Returns all that {@code lagdrill forecast} prints. */
  public String terminal(List<Risk> caveats) {
    List<List<String>> table = new ArrayList<>();
    table.add(
        List.of(
            "group",
            "consumers",
            "backlog",
            "recovery",
            "range",
            "basis",
            "bound in the drill by"));
    forecast
        .groups()
        .forEach((name, group) ->
            table.add(
                List.of(
                    name,
                    Integer.toString(group.consumers()),
                    HumanFormat.count(group.backlog()),
                    CapacityText.value(group.time()),
                    CapacityText.range(group.time()),
                    CapacityText.basis(group.time()),
                    forecast.model().bottleneck(name).map(CapacityText::bottleneck).orElse(""))));
    TerminalText text =
        new TerminalText()
            .line("", headline())
            .gap()
            .table("  ", table)
            .gap()
            .line("", "It assumes:");
    assumptions(caveats).forEach(line -> text.line("  - ", line));
    return text.toString();
  }
}
