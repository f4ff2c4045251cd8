package io.lagdrill.report.text;

import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.CapacityEstimate;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.capacity.ResourceNeed;
import io.lagdrill.core.unit.HumanFormat;

/** Formats capacity figures, and names the things that they are about. */
public final class CapacityText {
  private CapacityText() {}

  /** Returns the number, or the words that stand in its place. */
  public static String value(CapacityFigure figure) {
    return switch (figure.kind()) {
      case NUMBER -> figure.unit().format(figure.value());
      case AT_LEAST -> "at least " + figure.unit().format(figure.low());
      case NEVER_CATCHES_UP -> "never catches up";
      case NO_STEPS -> "no steps";
      case NOT_MEASURED -> ReportFormats.UNKNOWN;
    };
  }

  /** Returns the range, or an empty string if the figure has no number or both ends read alike. */
  public static String range(CapacityFigure figure) {
    if (figure.kind() != CapacityFigure.Kind.NUMBER) {
      return "";
    }
    String low = figure.unit().format(figure.low());
    String high = Double.isFinite(figure.high()) ? figure.unit().format(figure.high()) : "never";
    return low.equals(high) ? "" : low + " to " + high;
  }

  /** Returns the basis, or an empty string if the value already says "not measured". */
  public static String basis(CapacityFigure figure) {
    return figure.isKnown() ? figure.basis().key() : "";
  }

  /** Returns a note such as "380k to 540k, modelled", which may be empty. */
  public static String rangeAndBasis(CapacityFigure figure) {
    String range = range(figure);
    return range.isEmpty() ? basis(figure) : range + ", " + basis(figure);
  }

  /** Names a bottleneck. Scripts read these words as {@code bound_by} in the JSON. */
  public static String bottleneck(Bottleneck bottleneck) {
    return switch (bottleneck) {
      case DATABASE -> "the database";
      case TABLE_SIZE -> "the growth of the tables";
      case LOCKS -> "locks in the database";
      case DEADLOCKS -> "deadlocks in the database";
      case QUOTA -> "a quota of the brokers";
      case HOT_PARTITION -> "a hot partition";
      case BROKER_DISK -> "the brokers' disks";
      case FETCH -> "fetching from the brokers";
      case CLIENT -> "lagdrill's own processors";
      case APPLICATION -> "your own application";
      case WORK -> "the consumers' work";
      case PARTITIONS -> "the consumers' work, with no partition to spare";
      case GUARD -> "a guard";
      case MAX_RATE -> "max_rate";
    };
  }

  public static String bottleneck(CapacityEstimate.Limits limits) {
    DrainFit fit = limits.fit();
    return fit == null ? "unknown" : bottleneck(fit.bottleneck());
  }

  /** Names the slowest group's bottleneck, and that group if there are several. */
  public static String overallBottleneck(CapacityEstimate capacity) {
    DrainFit fit = capacity.overall().fit();
    return bottleneck(capacity.overall())
        + (fit != null && capacity.groups().size() > 1 ? ", in " + fit.group() : "");
  }

  /** Names a line of the curve. These words are also its key in the JSON. */
  public static String traffic(CapacityEstimate.Traffic traffic) {
    return switch (traffic) {
      case STOPPED -> "producers stopped";
      case NORMAL -> "normal traffic";
      case AS_IN_DRILL -> "the drill's traffic";
    };
  }

  /** Names a resource. Scripts read these words as {@code what} in the JSON. */
  public static String resource(ResourceNeed need) {
    return switch (need.resource()) {
      case CONSUMERS -> "consumers";
      case PARTITIONS -> "partitions";
      case BROKERS -> "brokers";
      case DATABASE_ROWS -> "database rows";
      case DATABASE_STATEMENTS -> "database statements";
    };
  }

  /** Returns how much of a resource there is now, such as "3 in this rig". */
  public static String current(ResourceNeed need) {
    String count = Long.toString(Math.round(need.current()));
    return switch (need.source()) {
      case GROUP_SETTINGS -> count;
      case RIG -> count + " in this rig";
      case PRODUCTION -> count + " in production";
      case DECLARED -> HumanFormat.rate(need.current()) + " declared";
      case OBSERVED -> HumanFormat.rate(need.current()) + " seen";
      case UNKNOWN -> ReportFormats.UNKNOWN;
    };
  }
}
