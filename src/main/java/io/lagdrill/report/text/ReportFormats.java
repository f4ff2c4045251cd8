package io.lagdrill.report.text;

import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.DiskProtection;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.OptionalDouble;
import java.util.StringJoiner;
import org.apache.commons.lang3.StringUtils;

/** Figures and times as the reports put them. */
public final class ReportFormats {
  public static final String UNKNOWN = "not measured";
  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm 'UTC'").withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("HH:mm:ss").withZone(ZoneOffset.UTC);

  private ReportFormats() {}

  public static String of(Dimension unit, OptionalDouble value) {
    return value.isPresent() ? unit.format(value.getAsDouble()) : UNKNOWN;
  }

  /** A time that is known to the second. */
  public static String seconds(double seconds) {
    return HumanFormat.seconds(Math.max(1, Math.rint(seconds)));
  }

  public static String started(RunView view) {
    return DATE.format(Instant.ofEpochMilli(view.stored().header().startedMillis()));
  }

  public static String clock(RunView view, double elapsed) {
    return CLOCK.format(
        Instant.ofEpochMilli(view.stored().header().startedMillis() + Math.round(elapsed * 1000)));
  }

  /** Text that may begin with a group's name keeps its case. */
  public static String sentence(RunView view, String text) {
    String first = text.split("[ ,:]", 2)[0];
    boolean word = first.matches("[a-z]+") && view.groups().stream().noneMatch(text::startsWith);
    return (word ? StringUtils.capitalize(text) : text) + (text.endsWith(".") ? "" : ".");
  }

  public static String time(RecoveryResult recovery) {
    return (recovery.caughtUp() ? "" : "over ")
        + HumanFormat.seconds(
            recovery.spent() - (recovery.caughtUp() ? 0 : recovery.groupRecovery().unseen()));
  }

  /** The parts of a recovery's time in which the group was not yet at full speed; may be empty. */
  public static String delays(RunView view, RecoveryResult recovery) {
    StringJoiner parts = new StringJoiner(", ");
    if (recovery.groupRecovery().joining() > 0) {
      parts.add(seconds(recovery.groupRecovery().joining()) + " of it joining");
    }
    if (recovery.groupRecovery().ramping() > 0) {
      parts.add(seconds(recovery.groupRecovery().ramping()) + " of it " + ramping(view));
    }
    return parts.toString();
  }

  static String ramping(RunView view) {
    return DiskProtection.of(view.drill(), true)
        .slowing(
            view.drill(),
            Guard.Action.THROTTLE_DRAIN,
            view.rows().max(Gauge.POSTGRES_WRITTEN.key()).orElse(0));
  }

  public static String value(CapacityFigure figure) {
    if (!figure.instead().isEmpty()) {
      return figure.instead();
    }
    return figure.unit().format(figure.value());
  }

  /** Empty where a figure has no value, or only the one. */
  public static String range(CapacityFigure figure) {
    if (!figure.instead().isEmpty()) {
      return "";
    }
    String low = figure.unit().format(figure.low());
    String high = Double.isFinite(figure.high()) ? figure.unit().format(figure.high()) : "never";
    return low.equals(high) ? "" : low + " to " + high;
  }

  /** Describes the consumer that a group's figures assume, such as "batch of 200". */
  public static String sink(RunView view, String group) {
    return view.sinkAssumed(group);
  }
}
