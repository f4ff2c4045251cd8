package io.lagdrill.workflow.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lagdrill.workflow.sample.JsonDocument.Field;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Replaces every string and number of JSON messages, except in the fields that are to be kept.
 *
 * <p>A name in an object may be data too, as in a map from users to balances. So it stays only if
 * it looks like an identifier, recurs, is no one's value or key, and its object is a record: one
 * that nearly always has some name in common.
 */
final class JsonMasker {
  private static final Pattern IDENTIFIER =
      Pattern.compile("(?!.*\\d{3})[\\p{L}_$@][\\p{L}\\d_$-]{0,63}");
  private static final double NEARLY_ALWAYS = 0.9;
  private static final double RECURS = 0.05;

  private final Set<String> keep;
  private final Set<String> originals = new HashSet<>();
  private final MaskTable maskTable = new MaskTable(originals);
  private final Map<Field, Boolean> records = new HashMap<>();
  private final Map<Field, Boolean> kept = new HashMap<>();
  private final Map<Field, Boolean> named = new HashMap<>();

  /** {@code keep} has the dotted paths of the fields that stay as they are. */
  JsonMasker(Set<String> keep) {
    this.keep = keep;
  }

  /** To be given all messages and keys before any is masked. */
  void learn(List<JsonDocument> documents, List<@Nullable String> keys) {
    for (JsonDocument document : documents) {
      document.tokens().stream()
          .filter(token -> !token.isName())
          .forEach(token -> originals.add(document.textOf(token)));
    }
    keys.forEach(
        key ->
            originals.add(
                key == null ? "" : new String(key.getBytes(StandardCharsets.ISO_8859_1), UTF_8)));
  }

  byte[] apply(JsonDocument document) {
    StringBuilder masked = new StringBuilder(document.text().length());
    int at = 0;
    for (JsonDocument.Token token : document.tokens()) {
      if (!(token.isName()
          ? named.computeIfAbsent(token.field(), this::nameStays)
          : kept.computeIfAbsent(token.field(), this::stays))) {
        masked
            .append(document.text(), at, token.from())
            .append(maskTable.of(document.textOf(token)));
        at = token.to();
      }
    }
    return masked.append(document.text(), at, document.text().length()).toString().getBytes(UTF_8);
  }

  /** The paths whose names were left as they are, all the way from the root. */
  Set<String> fieldsNamed() {
    Set<String> paths = new TreeSet<>();
    named.forEach(
        (field, stays) -> {
          boolean shown = stays;
          for (Field outer = field.parent; outer != null; outer = outer.parent) {
            shown &= named.getOrDefault(outer, true);
          }
          if (shown) {
            paths.add(field.path());
          }
        });
    return paths;
  }

  private boolean stays(Field field) {
    return field.parent != null && (keep.contains(field.path()) || stays(field.parent));
  }

  private boolean nameStays(Field field) {
    Field parent = requireNonNull(field.parent);
    if (stays(field) || keep.stream().anyMatch(path -> path.startsWith(field.path() + "."))) {
      return true;
    }
    return IDENTIFIER.matcher(field.name).matches()
        && !originals.contains(field.name)
        && field.present >= Math.max(2, RECURS * parent.objects)
        && records.computeIfAbsent(parent, JsonMasker::isRecord);
  }

  private static boolean isRecord(Field object) {
    return object.children.values().stream()
        .anyMatch(child -> child.present >= NEARLY_ALWAYS * object.objects);
  }
}
