package io.lagdrill.report;

import io.lagdrill.analysis.Facts;
import io.lagdrill.analysis.Figure;
import io.lagdrill.analysis.Recovery;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.signal.Gauge;
import io.lagdrill.unit.Dimension;
import io.lagdrill.unit.Human;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.OptionalDouble;
import java.util.StringJoiner;
import org.apache.commons.lang3.StringUtils;

/** Figures and times as the reports put them. */
final class Words {
  static final String UNKNOWN = "not measured";
  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm 'UTC'").withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("HH:mm:ss").withZone(ZoneOffset.UTC);

  private Words() {}

  static String of(Dimension unit, OptionalDouble value) {
    return value.isPresent() ? unit.format(value.getAsDouble()) : UNKNOWN;
  }

  /** A time that is known to the second. */
  static String seconds(double seconds) {
    return Human.seconds(Math.max(1, Math.rint(seconds)));
  }

  static String started(Facts facts) {
    return DATE.format(Instant.ofEpochMilli(facts.run().header().startedMillis()));
  }

  static String clock(Facts facts, double elapsed) {
    return CLOCK.format(
        Instant.ofEpochMilli(facts.run().header().startedMillis() + Math.round(elapsed * 1000)));
  }

  /** Text that may begin with a group's name keeps its case. */
  static String sentence(Facts facts, String text) {
    String first = text.split("[ ,:]", 2)[0];
    boolean word = first.matches("[a-z]+") && facts.groups().stream().noneMatch(text::startsWith);
    return (word ? StringUtils.capitalize(text) : text) + (text.endsWith(".") ? "" : ".");
  }

  static String time(Recovery recovery) {
    return (recovery.caughtUp() ? "" : "over ")
        + Human.seconds(recovery.spent() - (recovery.caughtUp() ? 0 : recovery.landing().unseen()));
  }

  /** The parts of a recovery's time in which the group was not yet at full speed; may be empty. */
  static String delays(Facts facts, Recovery recovery) {
    StringJoiner parts = new StringJoiner(", ");
    if (recovery.landing().joining() > 0) {
      parts.add(seconds(recovery.landing().joining()) + " of it joining");
    }
    if (recovery.landing().ramping() > 0) {
      parts.add(seconds(recovery.landing().ramping()) + " of it " + ramping(facts));
    }
    return parts.toString();
  }

  static String ramping(Facts facts) {
    return DiskProtection.of(facts.drill(), true)
        .slowing(
            facts.drill(),
            Guard.Action.THROTTLE_DRAIN,
            facts.rows().max(Gauge.POSTGRES_WRITTEN.key()).orElse(0));
  }

  static String value(Figure figure) {
    if (!figure.instead().isEmpty()) {
      return figure.instead();
    }
    return figure.unit().format(figure.value());
  }

  /** Empty where a figure has no value, or only the one. */
  static String range(Figure figure) {
    if (!figure.instead().isEmpty()) {
      return "";
    }
    String low = figure.unit().format(figure.low());
    String high = Double.isFinite(figure.high()) ? figure.unit().format(figure.high()) : "never";
    return low.equals(high) ? "" : low + " to " + high;
  }
}
