package io.lagdrill.workflow.sample;

import io.lagdrill.drill.FieldKind;
import io.lagdrill.drill.IdFormat;
import io.lagdrill.drill.KeySpec;
import io.lagdrill.drill.NumberRange;
import io.lagdrill.drill.mask.FieldNames;
import io.lagdrill.drill.mask.FieldSurvey;
import io.lagdrill.drill.mask.KeySkew;
import io.lagdrill.drill.message.FieldLeaves;
import io.lagdrill.drill.message.IdShape;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FieldPaths;
import io.lagdrill.drill.value.Value;
import io.lagdrill.runtime.source.DecodedTail;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The settings that say how a topic's samples change at each send, worked out from a survey of the
 * real messages. They hold counts and masked formats, and no value of the source.
 */
final class SampledFields {
  @Nullable String id;
  @Nullable String keyField;
  @Nullable KeySpec keys;
  final Map<String, FieldKind> fields = new LinkedHashMap<>();
  final Map<String, KeySpec> references = new LinkedHashMap<>();

  private final FieldSurvey survey;
  private final FieldLeaves masked;
  private final Map<String, NumberRange> ranges;
  private final long topicMessages;

  /** Works the settings out. {@code ranges} has the numbers that the team gives some fields. */
  SampledFields(
      DecodedTail source,
      FieldNames names,
      FieldSurvey survey,
      List<DecodedMessage> samples,
      Map<String, NumberRange> ranges) {
    this.survey = survey;
    this.ranges = ranges;
    masked = FieldLeaves.ofMessages(samples);
    topicMessages = source.tail().totalMessages();
    id = survey.id().filter(path -> !ranges.containsKey(path)).orElse(null);
    keys(source, names, samples);
    for (String path : survey.paths(FieldSurvey.Kind.UNIQUE)) {
      if (!path.equals(id) && !ranges.containsKey(path) && !names.keepsValue(path)) {
        fields.put(path, id != null && survey.repeats(path, id) ? FieldKind.ID : FieldKind.FRESH);
      }
    }
    survey.paths(FieldSurvey.Kind.TIME).stream()
        .filter(path -> !names.keepsValue(path))
        .forEach(path -> fields.put(path, FieldKind.TIME));
    List<String> drawn = survey.paths(FieldSurvey.Kind.REFERENCE);
    for (String path : survey.allPaths()) {
      if (!fields.containsKey(path)
          && !path.equals(keyField)
          && (ranges.containsKey(path) || (drawn.contains(path) && !names.keepsValue(path)))) {
        List<@Nullable String> values =
            survey.valuesAt(path).stream().<@Nullable String>map(Value::asText).toList();
        KeySkew.of(values, topicMessages)
            .ifPresent(spec ->
                references.put(
                    path,
                    placed(
                        spec,
                        ranges.get(path),
                        survey.valuesAt(path),
                        masked.identifiers("--range", path))));
      }
    }
  }

  /**
   * The key is its field's value if that is the id or is kept. Otherwise keys are drawn, and the
   * fields follow them.
   */
  private void keys(DecodedTail source, FieldNames names, List<DecodedMessage> samples) {
    List<String> equal = survey.paths(FieldSurvey.Kind.KEY);
    keyField =
        survey
            .keyField()
            .filter(
                path -> path.equals(id) || (names.keepsValue(path) && !ranges.containsKey(path)))
            .orElse(null);
    if (keyField == null) {
      keys = KeySkew.of(source.tail().keys(), topicMessages).orElse(null);
    }
    if (keys != null) {
      String field =
          equal.stream()
              .filter(ranges::containsKey)
              .findFirst()
              .orElse(equal.isEmpty() ? FieldPaths.KEY : equal.getFirst());
      List<Value> originals =
          equal.isEmpty() ? singleLeaves(source.messages()) : survey.valuesAt(field);
      List<Value> examples = equal.isEmpty() ? singleLeaves(samples) : masked.at(field);
      keys =
          examples.isEmpty()
              ? keys
              : placed(
                  keys,
                  ranges.getOrDefault(field, ranges.get(FieldPaths.KEY)),
                  originals,
                  examples);
    }
    if (keys != null || (keyField != null && keyField.equals(id))) {
      equal.stream()
          .filter(path -> !path.equals(keyField))
          .forEach(path -> fields.put(path, FieldKind.KEY));
    }
  }

  /** Returns the keys that are one text or one whole number. */
  private static List<Value> singleLeaves(List<DecodedMessage> messages) {
    return messages.stream()
        .map(message -> FieldSurvey.leavesOf(message.key()))
        .filter(leaves -> leaves.size() == 1)
        .map(List::getFirst)
        .filter(IdShape::canBeId)
        .toList();
  }

  /**
   * Gives drawn values the format of the masked ones, and the team's range or one that the source
   * does not use.
   */
  private static KeySpec placed(
      KeySpec spec, @Nullable NumberRange given, List<Value> originals, List<Value> examples) {
    IdShape shape = IdShape.like(examples);
    IdFormat format = shape.format();
    boolean bare =
        (format.kind() == IdFormat.Kind.NUMBER || format.kind() == IdFormat.Kind.DIGITS)
            && (format.prefix() + format.suffix()).isEmpty();
    if (given != null && !bare) {
      // Numbers that are scrambled into a UUID could match no row of the team's.
      format =
          format.kind() == IdFormat.Kind.UUID
              ? new IdFormat(
                  format.prefix() + "00000000-0000-4000-8000-",
                  IdFormat.Kind.DIGITS,
                  12,
                  format.suffix())
              : new IdFormat(
                  format.prefix(), IdFormat.Kind.DIGITS, format.width(), format.suffix());
    }
    return spec.with(
        format,
        given != null || !bare ? given : unusedRange(spec.distinct(), originals, shape.narrow()));
  }

  /** Starts after a power of ten, as near as it can to the width of the source's numbers. */
  private static NumberRange unusedRange(long count, List<Value> originals, boolean narrow) {
    TreeSet<BigInteger> used =
        originals.stream()
            .map(leaf -> String.valueOf(leaf.asText()))
            .filter(text -> text.matches("\\d+"))
            .map(BigInteger::new)
            .collect(Collectors.toCollection(TreeSet::new));
    int digits = used.isEmpty() ? 0 : used.last().toString().length();
    for (int power = Math.min(digits, narrow ? 9 : 15); power >= 0; power--) {
      NumberRange range =
          new NumberRange(Math.powExact(10L, power) + 1, Math.powExact(10L, power) + count);
      if (used.subSet(BigInteger.valueOf(range.low()), BigInteger.valueOf(range.high() + 1))
          .isEmpty()) {
        return range;
      }
    }
    return new NumberRange(1, count);
  }
}
