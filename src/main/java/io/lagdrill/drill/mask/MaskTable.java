package io.lagdrill.drill.mask;

import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.TimeStyle;
import io.lagdrill.drill.value.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Masks the leaves of messages that are all known in advance. As far as their length allows, the
 * replacements differ from every original, which a {@link ShapeCipher} alone cannot promise.
 * Neither the table nor its secret is ever saved.
 */
public final class MaskTable {
  private static final int MAX_DRAWS = 40;

  private final ShapeCipher cipher = new ShapeCipher(ShapeCipher.newSecret());
  private final Set<String> originals = new HashSet<>();
  private final Map<String, String> table = new HashMap<>();
  private final Set<String> used = new HashSet<>();

  public MaskTable(List<DecodedMessage> messages) {
    messages.forEach(message -> message.forEach((_, leaf) -> originals.add(leaf.asText())));
  }

  public Value mask(Value leaf) {
    return switch (leaf) {
      case Value.Text(String text) when !text.isEmpty() ->
          new Value.Text(table.computeIfAbsent(text, this::choose));
      case Value.Numeric(String digits) ->
          new Value.Numeric(table.computeIfAbsent(digits, this::choose));
      default -> cipher.mask(leaf, 0);
    };
  }

  private String choose(String original) {
    String fallback = null;
    for (int draw = 0; draw < MAX_DRAWS || fallback == null; draw++) {
      String drawn =
          draw < MAX_DRAWS / 2
                  || ShapeCipher.isNumber(original)
                  || TimeStyle.parse(new Value.Text(original)).isPresent()
              ? Objects.requireNonNull(cipher.mask(new Value.Text(original), draw).asText())
              : cipher.letters(original, draw);
      if (!drawn.equals(original)) {
        if (!originals.contains(drawn) && used.add(drawn)) {
          return drawn;
        }
        fallback = fallback == null || !used.contains(drawn) ? drawn : fallback;
      }
    }
    used.add(fallback);
    return fallback;
  }
}
