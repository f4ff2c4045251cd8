package io.lagdrill.drill.file;

import static io.lagdrill.core.unit.Dimension.SECONDS;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.core.unit.Share;
import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.ComparisonOperator;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Expectation.Claim;
import io.lagdrill.drill.Expectation.Result;
import io.lagdrill.drill.Expectation.Statistic;
import io.lagdrill.drill.Guard.Condition;
import io.lagdrill.drill.RiskId;
import io.lagdrill.drill.Threshold;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a guard's condition and an expectation's claim, or throws {@link IllegalArgumentException}.
 */
final class ExpressionParser {
  private static final int MAX_LENGTH = 500;
  private static final Pattern COMPARISON =
      Pattern.compile("([^<>=!≤≥≠]++)(<=|>=|==|!=|[<>=≤≥≠])([^<>=!≤≥≠]++)");
  private static final Pattern CALL = Pattern.compile("(\\w++)\\s*+\\(([^()]*+)\\)");
  private static final Map<String, String> CAPACITIES =
      Map.of(
          "db.qps", "postgres.capacity.qps",
          "db.tps", "postgres.capacity.tps",
          "db.rows", "postgres.capacity.rows",
          "recovery.rate", "kafka.capacity");

  /** The declarations elsewhere in the drill that an expression may refer to. */
  interface Scope {
    /** Returns the per-second capacity that is declared at a path. */
    OptionalDouble capacity(String path);

    /** Returns the team's own signals and those of the canaries. */
    Map<String, Dimension> customSignals();

    Set<String> groups();
  }

  private record Parts(String left, ComparisonOperator comparison, String right) {}

  private record ParsedThreshold(String text, Threshold threshold) {}

  private final Scope scope;
  private final double scale;

  ExpressionParser(Scope scope, double scale) {
    this.scope = scope;
    this.scale = scale;
  }

  Condition condition(String typed) {
    String text = normalize(typed);
    Parts parts = split(text, "broker.io_util > 85%");
    if (parts.comparison == ComparisonOperator.EQUAL
        || parts.comparison == ComparisonOperator.UNEQUAL) {
      throw new IllegalArgumentException("a guard compares with > or <");
    }
    String signal = signal(parts.left);
    ParsedThreshold parsed = threshold(text, parts, signal, dimension(signal));
    return new Condition(parsed.text, signal, parsed.threshold);
  }

  Claim claim(String typed) {
    String text = normalize(typed);
    Matcher whole = CALL.matcher(text);
    if (whole.matches() && whole.group(1).equalsIgnoreCase("no_risk")) {
      return new Expectation.NoRisk(text, ScalarType.choice(RiskId.class, "risk", whole.group(2)));
    }
    Parts parts = split(text, "max(db.qps) <= 70%, rebalances <= 2 or no_risk(hot_partition)");
    Matcher call = CALL.matcher(parts.left);
    if (call.matches()) {
      Statistic statistic = ScalarType.choice(Statistic.class, "statistic", call.group(1));
      String signal = signal(call.group(2).strip());
      ParsedThreshold parsed = threshold(text, parts, signal, dimension(signal));
      return new Expectation.OfSignal(parsed.text, statistic, signal, parsed.threshold);
    }
    String name = UnitParser.plain(parts.left);
    for (Result result : Result.values()) {
      if (result.key().equals(name)) {
        boolean share = result == Result.REJECTED && UnitParser.plain(parts.right).endsWith("%");
        ParsedThreshold parsed =
            threshold(text, parts, name, share ? Dimension.SHARE : result.dimension());
        return new Expectation.OfResult(parsed.text, result, parsed.threshold);
      }
    }
    throw new IllegalArgumentException(
        Signal.named(name).isPresent() || scope.customSignals().containsKey(parts.left)
            ? "a signal needs max, min, mean or p95 around it, such as max(" + parts.left + ")"
            : SpellingSuggester.unknown(
                "result", parts.left, Arrays.stream(Result.values()).map(Result::key).toList()));
  }

  private static String normalize(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException("it is longer than " + MAX_LENGTH + " characters");
    }
    return Normalizer.normalize(text, Normalizer.Form.NFC)
        .replaceAll("[\\s\\p{Z}]+", " ")
        .replace('＞', '>')
        .replace('＜', '<')
        .strip();
  }

  private static Parts split(String text, String example) {
    Matcher parts = COMPARISON.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          UnitParser.quote(text) + " is not one comparison; write it like " + example);
    }
    ComparisonOperator comparison =
        switch (parts.group(2)) {
          case "<" -> ComparisonOperator.BELOW;
          case ">" -> ComparisonOperator.ABOVE;
          case "<=", "≤" -> ComparisonOperator.AT_MOST;
          case ">=", "≥" -> ComparisonOperator.AT_LEAST;
          case "!=", "≠" -> ComparisonOperator.UNEQUAL;
          default -> ComparisonOperator.EQUAL;
        };
    return new Parts(parts.group(1).strip(), comparison, parts.group(3).strip());
  }

  private String signal(String typed) {
    if (scope.customSignals().containsKey(typed)) {
      return typed;
    }
    String plain = UnitParser.plain(typed);
    List<String> known = new ArrayList<>(scope.customSignals().keySet());
    for (Signal signal : Signal.values()) {
      known.add(signal.key());
      if (signal.perGroup() && plain.startsWith("group")) {
        scope.groups().forEach(group -> known.add(signal.key(group)));
      }
    }
    if (known.contains(typed)) {
      return typed;
    }
    return known.stream()
        .filter(name -> name.equalsIgnoreCase(plain))
        .findFirst()
        .orElseThrow(
            () -> new IllegalArgumentException(SpellingSuggester.unknown("signal", typed, known)));
  }

  private Dimension dimension(String signal) {
    return Signal.named(signal)
        .map(Signal::dimension)
        .orElseGet(() -> scope.customSignals().getOrDefault(signal, Dimension.NUMBER));
  }

  private ParsedThreshold threshold(String text, Parts parts, String subject, Dimension declared) {
    // A signal without a unit takes the threshold's, because runs of format 1 were recorded so.
    // SignalChecks refuses that in a new drill.
    Dimension dimension = declared == Dimension.NUMBER ? Dimension.ofTyped(parts.right) : declared;
    Signal signal = Signal.named(subject).orElse(null);
    boolean signed = signal == Signal.LAG_GROWTH || scope.customSignals().containsKey(subject);
    boolean negative = signed && UnitParser.plain(parts.right).startsWith("-");
    double size = value(negative ? parts.right.substring(1) : parts.right, subject, dimension);
    boolean scaled =
        signal == Signal.LAG
            || signal == Signal.LAG_AGE
            || subject.equals(Result.RECOVERY_TIME.key())
            || subject.equals(Result.THROTTLED.key());
    if (scaled && scale != 1) {
      // The text is recorded and shown, so it gets the scaled figure too.
      ScalarType unit = dimension == Dimension.COUNT ? ScalarType.COUNT : ScalarType.DURATION;
      Object parsed = unit.scale(unit.parse(parts.right), scale);
      return new ParsedThreshold(
          parts.left + " " + parts.comparison.symbol() + " " + unit.text(parsed),
          new Threshold(parts.comparison, unit.magnitude(parsed), dimension));
    }
    return new ParsedThreshold(
        text, new Threshold(parts.comparison, negative ? -size : size, dimension));
  }

  private double value(String text, String subject, Dimension dimension) {
    String plain = UnitParser.plain(text);
    String capacity = CAPACITIES.get(subject);
    if (plain.endsWith("%") && capacity != null) {
      return Share.parse(text).value()
          * scope
              .capacity(capacity)
              .orElseThrow(() ->
                  new IllegalArgumentException(
                      "a percentage of %s needs %s; declare it, or give a rate"
                          .formatted(subject, capacity)));
    }
    return switch (dimension) {
      case COUNT -> (double) Count.parse(text).value();
      case BYTES -> (double) Bytes.parse(text).value();
      case SECONDS -> Seconds.of(Seconds.parse(text));
      case SHARE ->
          scope.customSignals().containsKey(subject)
              ? Share.parse(text).value()
              : share(text, subject);
      // Database rates may be written without "/s", as their capacities are.
      case RATE ->
          Signal.named(subject).filter(Signal::isDatabaseSignal).isPresent() && !plain.contains("/")
              ? UnitParser.number(text)
              : rate(text, Rate.Kind.MESSAGES, subject + " takes a rate such as 30k/s");
      case BYTE_RATE -> rate(text, Rate.Kind.BYTES, subject + " takes a rate such as 200MB/s");
      case NUMBER -> number(text, plain);
    };
  }

  private static double share(String text, String subject) {
    double share = Share.parse(text).value();
    if (share > 1) {
      throw new IllegalArgumentException(subject + " never passes 100%");
    }
    return share;
  }

  private static double rate(String text, Rate.Kind kind, String errorMessage) {
    Rate rate = Rate.parse(text);
    if (rate.value() != 0 && (rate.kind() != kind || rate.equals(Rate.MAX))) {
      throw new IllegalArgumentException(errorMessage);
    }
    return rate.value();
  }

  private static double number(String text, String plain) {
    if (plain.matches("[\\d. ]+m")) {
      throw new IllegalArgumentException(
          UnitParser.quote(text) + " could be minutes or millions; write min or million");
    }
    return UnitParser.number(text);
  }
}
