package io.lagdrill.report.json;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.risk.MissingEvidence;
import io.lagdrill.analysis.risk.Risk;
import io.lagdrill.analysis.run.FaultCharge;
import io.lagdrill.analysis.run.FaultCost;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.RiskId;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.RunHeader;
import io.lagdrill.report.text.CheckText;
import io.lagdrill.report.text.RiskText;
import io.lagdrill.report.text.VerdictText;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The contents of {@code report.json}. The names and order of the components here are a public
 * format. Figures are in messages, bytes, seconds and shares from 0 to 1.
 */
public record JsonReport(
    int format,
    String run,
    String name,
    String started,
    boolean smoke,
    String verdict,
    String reason,
    List<String> caveats,
    @Nullable ForecastJson forecast,
    @Nullable SafeRateJson safeRate,
    List<PhaseJson> phases,
    Map<String, TopicJson> topics,
    Map<String, GroupJson> groups,
    Map<String, HarmJson.CanaryJson> canaries,
    Map<String, HarmJson.ChangeJson> signals,
    Map<String, HarmJson.ChangeJson> keptUp,
    List<CheckJson> checks,
    List<EventJson> events,
    List<FaultJson> faults,
    @Nullable Map<String, String> sources,
    CapacityJson capacity,
    List<UncheckedRiskJson> uncheckedRisks,
    List<RiskJson> risks) {
  public static final int FORMAT = 1;

  /** Returns the text of the file. */
  public static String of(Analysis analysis) {
    RunView view = analysis.view();
    RunHeader header = view.stored().header();
    EnvironmentInfo environment = view.stored().environment();
    JsonReport report =
        new JsonReport(
            FORMAT,
            header.run(),
            view.drill().name(),
            Instant.ofEpochMilli(header.startedMillis()).toString(),
            view.smoke(),
            analysis.verdict().key(),
            VerdictText.reason(analysis),
            analysis.caveats().stream().map(risk -> risk.id().key()).toList(),
            analysis
                .capacity()
                .outage()
                .map(forecast -> ForecastJson.of(forecast, analysis.caveats()))
                .orElse(null),
            SafeRateJson.of(analysis),
            view.phases().stream().map(phase -> PhaseJson.of(view.phaseOf(phase), phase)).toList(),
            JsonOutput.byName(
                view.drill().workload().topicNames(), name -> TopicJson.of(view, name)),
            JsonOutput.byName(view.groups(), name -> GroupJson.of(analysis, name)),
            HarmJson.canaries(view.harm()),
            HarmJson.changes(view.harm().signals()),
            HarmJson.changes(view.harm().groups()),
            analysis.checks().stream().map(CheckJson::of).toList(),
            view.stored().events().stream().map(EventJson::of).toList(),
            analysis.faults().stream().map(FaultJson::of).toList(),
            environment == null ? null : environment.origins(),
            CapacityJson.of(analysis.capacity()),
            analysis.risks().unchecked().entrySet().stream().map(UncheckedRiskJson::of).toList(),
            analysis.risks().raised().stream().map(RiskJson::of).toList());
    return JsonOutput.indented(report) + "\n";
  }

  record PhaseJson(
      String kind,
      String name,
      double start,
      double seconds,
      long produced,
      long shortfall,
      double rampSeconds,
      long peakLag,
      String outcome) {
    static PhaseJson of(Phase phase, PhaseState state) {
      return new PhaseJson(
          phase.kind().key(),
          phase.name(),
          state.start(),
          state.end() - state.start(),
          state.produced(),
          state.shortfall(),
          state.rampingSeconds(),
          state.peakLag(),
          state.outcome().name().toLowerCase(Locale.ROOT));
    }
  }

  record TopicJson(String name, long messages, long bytes) {
    static TopicJson of(RunView view, String topic) {
      LoadTally.Volume volume = view.total().load().acknowledged(List.of(topic));
      return new TopicJson(
          view.stored().header().names().topic(topic), volume.messages(), volume.bytes());
    }
  }

  record CheckJson(String expect, @Nullable Double observed, String result, String text) {
    static CheckJson of(Check check) {
      return new CheckJson(
          CheckText.expected(check), check.observed(), check.key(), CheckText.observed(check));
    }
  }

  record EventJson(double elapsed, String type, String text) {
    static EventJson of(TimelineEvent event) {
      return new EventJson(event.elapsed(), event.type().key(), event.text());
    }
  }

  record FaultJson(
      int number,
      @JsonProperty("do") String kind,
      @Nullable String target,
      double begun,
      @Nullable Double undone,
      @Nullable Double noticedSeconds,
      @Nullable Double backToFullRateSeconds,
      OptionalDouble rateBefore,
      OptionalDouble lowestRate,
      long redelivered,
      OptionalDouble costSeconds,
      long loadNotSent) {
    static FaultJson of(FaultCharge charge) {
      FaultCost cost = charge.cost();
      FaultRecord fault = cost.record();
      return new FaultJson(
          fault.number(),
          cost.kind().key(),
          fault.target(),
          fault.begun(),
          fault.undone(),
          cost.firstSign() == null ? null : cost.firstSign().afterSeconds(),
          cost.recoverySeconds(),
          cost.rateBefore(),
          cost.lowestRate(),
          cost.redelivered(),
          charge.recoverySeconds(),
          charge.loadNotSent());
    }
  }

  record UncheckedRiskJson(String id, String lacks) {
    static UncheckedRiskJson of(Map.Entry<RiskId, MissingEvidence> risk) {
      return new UncheckedRiskJson(risk.getKey().key(), RiskText.missing(risk.getValue()));
    }
  }

  record RiskJson(String id, String severity, String evidence, String advice) {
    static RiskJson of(Risk risk) {
      return new RiskJson(
          risk.id().key(), risk.severity().key(), RiskText.evidence(risk), RiskText.advice(risk));
    }
  }
}
