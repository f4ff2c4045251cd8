package io.lagdrill.report.json;

import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.capacity.Forecast;
import io.lagdrill.analysis.capacity.Survival;
import io.lagdrill.analysis.risk.Risk;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.report.text.CapacityText;
import io.lagdrill.report.text.ForecastText;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * What {@code forecast --json} prints, and {@code forecast} in {@code report.json}. Its keys and
 * their order are a public format.
 */
public record ForecastJson(
    int format,
    String run,
    String answer,
    @Nullable Double outageSeconds,
    double backlog,
    double rate,
    double budgetSeconds,
    double recoverySeconds,
    double recoverySecondsLow,
    double recoverySecondsHigh,
    @Nullable Boolean survives,
    @Nullable String limitedBy,
    double messagesLost,
    Map<String, GroupForecastJson> groups,
    List<String> assumptions) {

  public static ForecastJson of(Forecast forecast, List<Risk> caveats) {
    ForecastText text = new ForecastText(forecast);
    Survival survival = forecast.survival();
    Duration outage = forecast.scenario().outage();
    Map<String, GroupForecastJson> groups = new LinkedHashMap<>();
    forecast
        .groups()
        .forEach((name, group) ->
            groups.put(name, GroupForecastJson.of(group, forecast.model().bottleneck(name))));
    return new ForecastJson(
        JsonReport.FORMAT,
        forecast.model().view().stored().header().run(),
        text.headline(),
        outage == null ? null : Seconds.of(outage),
        forecast.scenario().backlog(),
        forecast.traffic(),
        forecast.budgetSeconds(),
        forecast.time().value(),
        forecast.time().low(),
        forecast.time().high(),
        survival.survives(),
        survival.limitedBy() == null ? null : survival.limitedBy().key(),
        survival.messagesLost(),
        groups,
        text.assumptions(caveats));
  }

  /** The forecast for one group. */
  public record GroupForecastJson(
      int consumers,
      long peakLag,
      double recoverySeconds,
      double recoverySecondsLow,
      double recoverySecondsHigh,
      @Nullable Boolean catchesUp,
      String basis,
      @Nullable String boundBy,
      double meanRate,
      OptionalDouble smallestDrill) {
    static GroupForecastJson of(Forecast.GroupForecast group, Optional<Bottleneck> bottleneck) {
      CapacityFigure time = group.time();
      return new GroupForecastJson(
          group.consumers(),
          Math.round(group.backlog()),
          time.value(),
          time.low(),
          time.high(),
          time.isKnown() ? Double.isFinite(time.value()) : null,
          time.basis().key(),
          bottleneck.map(CapacityText::bottleneck).orElse(null),
          group.meanRate(),
          group.smallestDrill());
    }
  }
}
