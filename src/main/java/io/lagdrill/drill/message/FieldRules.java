package io.lagdrill.drill.message;

import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.Scalars;
import io.lagdrill.drill.value.TimeStyle;
import io.lagdrill.drill.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Replaces the fields of a sample or a mirrored message that change at each send.
 *
 * @param replacements gives the new leaf for the one at a path
 * @param times the paths of the fields that move with the send time
 */
public record FieldRules(Map<String, UnaryOperator<Value>> replacements, Set<String> times) {
  /** Returns a rule that puts a leaf in place. A number that replaces a text becomes a text. */
  public static UnaryOperator<Value> putting(Value generated) {
    Value text =
        generated instanceof Value.GeneratedNumber
            ? new Value.GeneratedText(Scalars.text(generated), false)
            : generated;
    return leaf -> leaf instanceof Value.Text ? text : generated;
  }

  public DecodedMessage apply(DecodedMessage message) {
    long sent = message.sentMicros() != null ? message.sentMicros() : firstTime(message);
    return message.map((path, leaf) -> {
      if (times.contains(path)) {
        return TimeStyle.parse(leaf)
            .<Value>map(time -> new Value.GeneratedTime(time.offsetFrom(sent), time.style()))
            .orElse(leaf);
      }
      return replacements.getOrDefault(path, UnaryOperator.identity()).apply(leaf);
    });
  }

  /**
   * A sample that does not say when it was sent counts as sent at its first time that is to move.
   */
  private long firstTime(DecodedMessage message) {
    List<Long> found = new ArrayList<>();
    message.forEach((path, leaf) -> {
      if (times.contains(path)) {
        TimeStyle.parse(leaf).ifPresent(time -> found.add(time.micros()));
      }
    });
    return found.isEmpty() ? 0 : found.getFirst();
  }
}
