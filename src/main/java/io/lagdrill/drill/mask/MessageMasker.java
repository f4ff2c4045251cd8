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
 * @param times the paths of times that are to move with the send time. They keep their distance
 *     from it, and the message gets a random send time.
 */
public record MessageMasker(
    FieldNames names, BiFunction<String, Value, Value> leaves, Set<String> times) {
  /** A masked message is said to have been sent in the ten years from 2040. */
  private static final long YEAR_2040_MILLIS = 2_208_988_800_000L;

  private static final long TEN_YEARS_MILLIS = 3650L * 86_400_000;

  public DecodedMessage mask(DecodedMessage message) {
    Long sent = message.sentMicros();
    long shift =
        sent == null || times.isEmpty()
            ? 0
            : 1000 * (YEAR_2040_MILLIS + ThreadLocalRandom.current().nextLong(TEN_YEARS_MILLIS))
                - sent;
    BiFunction<String, Value, Value> replace =
        (path, leaf) -> {
          boolean moves = times.contains(path) && FieldSurvey.ageOf(leaf, message).isPresent();
          return moves
              ? TimeStyle.parse(leaf)
                  .map(time -> time.style().valueOf(time.micros() + shift))
                  .orElseThrow()
              : leaves.apply(path, leaf);
        };
    return new DecodedMessage(
        mask(message.key(), FieldPaths.KEY, replace),
        (Value.Members) mask(message.headers(), FieldPaths.HEADER, replace),
        mask(message.value(), FieldPaths.VALUE, replace),
        message.layoutBytes(),
        sent == null || times.isEmpty() ? null : sent + shift);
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
