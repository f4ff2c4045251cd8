package io.lagdrill.drill;

import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.SignalUnit;
import io.lagdrill.drill.Setting.Content;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code metrics} section, which says where broker signals and custom signals come from. */
public record MetricsSpec(
    @Setting(
            content = Content.HOST_AND_PORT,
            value = "The brokers' node_exporters, as HOST:PORT or URLs.")
        List<String> nodeExporters,
    @Setting("A Prometheus that scrapes the brokers' node_exporters.")
        @Nullable Prometheus prometheus,
    @Setting("The brokers' JMX ports.") @Nullable Jmx jmx,
    @Setting("The team's own signals, by name.") Map<String, CustomSignal> signals,
    @Setting(
            min = "1s",
            defaultValue = "10s",
            value = "How old a reading may be before a guard on it is blind.")
        Duration maxAge) {

  /** The address and login of a Prometheus server. */
  public record Prometheus(
      @Setting(content = Content.SERVER_URL, value = "Its base URL.") Secret url,
      @Setting("Label matchers that pick the brokers' hosts, such as `job=\"kafka\"`.")
          @Nullable String selector,
      @Setting("A bearer token.") @Nullable Secret bearer,
      @Setting(content = Content.FREE_TEXT, value = "A user for basic authentication.")
          @Nullable String user,
      @Setting("That user's password.") @Nullable Secret password,
      @Setting(min = "1s", defaultValue = "90s", value = "How old its newest sample may be.")
          Duration maxAge) {}

  /** The addresses and login of the brokers' JMX ports. */
  public record Jmx(
      @Setting(content = Content.HOST_AND_PORT, value = "Each broker's HOST:PORT.")
          List<String> brokers,
      @Setting(content = Content.FREE_TEXT, value = "A JMX user.") @Nullable String user,
      @Setting("That user's password.") @Nullable Secret password,
      @Setting(min = "1s", value = "Overrides `metrics.max_age`.") @Nullable Duration maxAge) {}

  /** A signal that the user defines. Exactly one of its three sources is set. */
  public record CustomSignal(
      @Setting("A query for `metrics.prometheus`; its largest value counts.")
          @Nullable String promql,
      @Setting("A query that gives one number, run read-only on the drill's database.")
          @Nullable String sql,
      @Setting(content = Content.REQUEST_URL, value = "A URL whose response time is the signal.")
          @Nullable Secret http,
      @Setting(
              "What the query's number is in, such as `ms`, `s`, `percent`, `ratio`, `MB` or `/s`."
                  + " A threshold with a unit needs it.")
          @Nullable SignalUnit unit,
      @Setting(min = "1s", value = "Overrides the source's `max_age`.") @Nullable Duration maxAge) {

    public Dimension dimension() {
      return unit != null ? unit.dimension() : http != null ? Dimension.SECONDS : Dimension.NUMBER;
    }

    /** Returns what the source's number is multiplied by to give base units. */
    public double factor() {
      return unit == null ? 1 : unit.factor();
    }
  }
}
