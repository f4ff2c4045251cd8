package io.lagdrill.report.live;

import static io.lagdrill.core.unit.Dimension.SECONDS;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Canary;
import io.lagdrill.report.text.TerminalText;
import java.util.OptionalDouble;

/** Writes a tick's signals in Prometheus's text format. An unknown signal has no sample. */
final class PrometheusMetrics {
  private final StringBuilder text = new StringBuilder();
  private final String drillLabel;

  private PrometheusMetrics(LiveStatus status) {
    drillLabel = label("drill", status.drill().name());
  }

  static String of(LiveStatus status) {
    PrometheusMetrics out = new PrometheusMetrics(status);
    out.family("elapsed_seconds", "time on the drill's clock");
    out.sample("elapsed_seconds", "", OptionalDouble.of(status.state().elapsed()));
    out.family("phase", "1 for the phase that is running");
    out.sample("phase", "," + label("phase", status.phase().name()), OptionalDouble.of(1));
    out.family("guards_active", "guards that fire or are blind");
    out.sample("guards_active", "", OptionalDouble.of(status.activeGuards().size()));
    for (Signal signal : Signal.values()) {
      String name = name(signal);
      out.family(name, signal.description());
      out.sample(name, "", status.value(signal.key()));
      if (signal.perGroup()) {
        out.family("group_" + name, signal.key() + " of one group");
        for (String group : status.drill().groups().keySet()) {
          out.sample("group_" + name, "," + label("group", group), status.value(signal.key(group)));
        }
      }
    }
    out.family("own_signal", "one of metrics.signals");
    for (String custom : status.drill().metrics().signals().keySet()) {
      out.sample("own_signal", "," + label("signal", custom), status.value(custom));
    }
    out.family("canary_seconds", "a canary's latency, as the 99th percentile of the last second");
    for (String canary : status.drill().canaries().keySet()) {
      out.sample(
          "canary_seconds", "," + label("canary", canary), status.value(Canary.signal(canary)));
    }
    return out.text.toString();
  }

  private static String name(Signal signal) {
    String name = signal.key().replace('.', '_');
    return switch (signal.dimension()) {
      case COUNT, NUMBER -> name;
      case RATE -> name.replaceFirst("_rate$", "") + (name.endsWith("ps") ? "" : "_per_second");
      case BYTES -> name + "_bytes";
      case BYTE_RATE -> name.replaceFirst("_(bytes|rate)$", "") + "_bytes_per_second";
      case SECONDS -> name + "_seconds";
      case SHARE -> name + "_ratio";
    };
  }

  private void family(String name, String help) {
    text.append("# HELP lagdrill_%s %s\n# TYPE lagdrill_%s gauge\n".formatted(name, help, name));
  }

  private void sample(String name, String labels, OptionalDouble value) {
    if (value.isPresent() && Double.isFinite(value.getAsDouble())) {
      text.append(
          "lagdrill_%s{%s%s} %s\n".formatted(name, drillLabel, labels, value.getAsDouble()));
    }
  }

  private static String label(String name, String value) {
    return name
        + "=\""
        + TerminalText.plain(value).replace("\\", "\\\\").replace("\"", "\\\"")
        + "\"";
  }
}
