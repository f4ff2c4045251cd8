package io.lagdrill.drill.mask;

import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FieldPaths;
import io.lagdrill.drill.value.TimeStyle;
import io.lagdrill.drill.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;

/**
 * Masks a message's key, headers and value. It replaces every text, number and string of bytes, and
 * every name that may be data, except in the fields that are to be kept.
 *
 * @param leaves gives the replacement for a leaf at a path. A name comes with the path of its
 *     object.
 * @param times the paths of times that are to move with the send time. The message gets a random
 *     send time, and they keep their order and roughly their distance from it.
 */
public record MessageMasker(
    FieldNames names, BiFunction<String, Value, Value> leaves, Set<String> times) {
  /**
   * A masked message is said to have been sent in the ten years from 2010, whose seconds fit 32
   * bits.
   */
  private static final long YEAR_2010_MILLIS = 1_262_304_000_000L;

  private static final long TEN_YEARS_MILLIS = 3650L * 86_400_000;

  /** A time this close to its message says no more than the message's own time does. */
  private static final long EXACT_MICROS = 60_000_000;

  public DecodedMessage mask(DecodedMessage message) {
    Long sent = times.isEmpty() ? null : message.sentMicros();
    long newSent =
        1000 * (YEAR_2010_MILLIS + ThreadLocalRandom.current().nextLong(TEN_YEARS_MILLIS));
    double stretch = ThreadLocalRandom.current().nextDouble(0.5, 1.5);
    BiFunction<String, Value, Value> replace =
        (path, leaf) -> {
          if (sent == null || !times.contains(path) || FieldSurvey.ageOf(leaf, message).isEmpty()) {
            return leaves.apply(path, leaf);
          }
          // An exact distance would give away a time such as that of a last login.
          TimeStyle.Parsed time = TimeStyle.parse(leaf).orElseThrow();
          long offset = time.offsetFrom(sent);
          long exact = Math.clamp(offset, -EXACT_MICROS, EXACT_MICROS);
          return time.style().valueOf(newSent + exact + Math.round((offset - exact) * stretch));
        };
    return new DecodedMessage(
        mask(message.key(), FieldPaths.KEY, replace),
        (Value.Members) mask(message.headers(), FieldPaths.HEADER, replace),
        mask(message.value(), FieldPaths.VALUE, replace),
        message.layoutBytes(),
        sent == null ? null : newSent);
  }

  private Value mask(Value value, String path, BiFunction<String, Value, Value> replace) {
    if (names.isNamedToKeep(path)) {
      return value;
    }
    return switch (value) {
      case Value.Members object -> {
        List<Value.Member> members = new ArrayList<>(object.members().size());
        for (Value.Member member : object.members()) {
          String child = FieldPaths.child(path, member.name());
          boolean kept =
              object.declared()
                  || names.keepsName(path, member.name())
                  || names.isNamedToKeep(child);
          String name =
              kept
                  ? member.name()
                  : Objects.requireNonNull(
                      leaves.apply(path, new Value.Text(member.name())).asText());
          members.add(new Value.Member(name, mask(member.value(), child, replace)));
        }
        yield new Value.Members(members, object.declared());
      }
      case Value.Items(List<Value> items) ->
          new Value.Items(items.stream().map(item -> mask(item, path, replace)).toList());
      case Value.Branch(String type, Value inner) ->
          new Value.Branch(type, mask(inner, path, replace));
      case Value.Word _, Value.Symbol _ -> value;
      default -> replace.apply(path, value);
    };
  }
}
