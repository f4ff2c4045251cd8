package io.lagdrill.report.text;

import static java.util.stream.Collectors.joining;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.TuningPeriod;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.SinkMode;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.engine.DiskProtection;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.OptionalDouble;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Formats the figures, times and short phrases that several reports share. */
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

  /** Formats a time that is only known to the second. */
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

  /** Turns a clause into a sentence. A name of a group, or lagdrill's own, keeps its case. */
  public static String sentence(RunView view, String text) {
    String first = text.split("[ ,:]", 2)[0];
    boolean word =
        first.matches("[a-z]+")
            && !first.equals("lagdrill")
            && view.groups().stream().noneMatch(text::startsWith);
    return (word ? StringUtils.capitalize(text) : text) + (text.endsWith(".") ? "" : ".");
  }

  /** Formats a recovery time, such as "4.2s", or "over 2m" for a group that never caught up. */
  public static String time(RecoveryResult recovery) {
    return (recovery.caughtUp() ? "" : "over ") + HumanFormat.seconds(recovery.observedSeconds());
  }

  /** Lists the parts of a recovery's time before the group reached full speed, if it had any. */
  public static String delays(RunView view, RecoveryResult recovery) {
    StringJoiner parts = new StringJoiner(", ");
    if (recovery.groupRecovery().joiningSeconds() > 0) {
      parts.add(seconds(recovery.groupRecovery().joiningSeconds()) + " of it joining");
    }
    if (recovery.groupRecovery().rampingSeconds() > 0) {
      parts.add(seconds(recovery.groupRecovery().rampingSeconds()) + " of it " + ramping(view));
    }
    return parts.toString();
  }

  static String ramping(RunView view) {
    return DiskProtection.of(view.drill(), true)
        .describeSlowdown(
            view.drill(),
            Guard.Action.THROTTLE_DRAIN,
            view.rows().max(Gauge.POSTGRES_WRITTEN.key()).orElse(0));
  }

  /** Describes the consumer that a group's figures assume, such as "batch of 200". */
  public static String sink(RunView view, String group) {
    Group spec = view.drill().group(group);
    if (spec.isExternal()) {
      return "your own application";
    }
    SinkSpec sink = view.sink(group);
    StringBuilder text = new StringBuilder(sink.mode().key());
    if (sink.mode().hasBuiltInTable() && sink.mode().batching() == SinkMode.Batching.CONFIGURED) {
      text.append(" of ").append(sink.batch());
    }
    if (spec.writesToDatabase() && sink.payload() == SinkSpec.Payload.DIGEST) {
      text.append(", digests");
    }
    if (!spec.work().isZero()) {
      text.append(", ").append(HumanFormat.duration(spec.work())).append(" work");
    }
    return text.toString();
  }

  /** Describes the settings that a tuning period began with. */
  public static String settings(TuningPeriod period) {
    return Stream.concat(
            Stream.ofNullable(period.first() ? "as in the drill file" : null),
            period.changes().stream())
        .collect(joining(", "));
  }
}
