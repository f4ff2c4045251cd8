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
 * <p>A name in an object may be data too, as in a map from users to balances. So it is kept only if
 * it looks like an identifier, recurs, is no one's value or key, and its object is a record: one
 * that nearly always has some name in common.
 */
final class JsonMasker {
  private static final Pattern IDENTIFIER =
      Pattern.compile("(?!.*\\d{3})[\\p{L}_$@][\\p{L}\\d_$-]{0,63}");
  private static final double MIN_COMMON_NAME_SHARE = 0.9;
  private static final double MIN_NAME_SHARE = 0.05;

  private final Set<String> keep;
  private final Set<String> originals = new HashSet<>();
  private final MaskTable maskTable = new MaskTable(originals);
  private final Map<Field, Boolean> records = new HashMap<>();
  private final Map<Field, Boolean> valueKept = new HashMap<>();
  private final Map<Field, Boolean> nameKept = new HashMap<>();

  /** Creates a masker that leaves the fields at the given dotted paths as they are. */
  JsonMasker(Set<String> keep) {
    this.keep = keep;
  }

  /** Learns the original values. It must be given all messages and keys before any is masked. */
  void learn(List<JsonDocument> documents, List<@Nullable String> keys) {
    for (JsonDocument document : documents) {
      document.tokens().stream()
          .filter(token -> !token.isName())
          .forEach(token -> originals.add(document.textOf(token)));
    }
    keys.forEach(key ->
        originals.add(
            key == null ? "" : new String(key.getBytes(StandardCharsets.ISO_8859_1), UTF_8)));
  }

  byte[] apply(JsonDocument document) {
    StringBuilder masked = new StringBuilder(document.text().length());
    int at = 0;
    for (JsonDocument.Token token : document.tokens()) {
      if (!(token.isName()
          ? nameKept.computeIfAbsent(token.field(), this::keepsName)
          : valueKept.computeIfAbsent(token.field(), this::keepsValue))) {
        masked
            .append(document.text(), at, token.from())
            .append(maskTable.of(document.textOf(token)));
        at = token.to();
      }
    }
    return masked.append(document.text(), at, document.text().length()).toString().getBytes(UTF_8);
  }

  /** Returns the paths in which no name was masked. */
  Set<String> unmaskedPaths() {
    Set<String> paths = new TreeSet<>();
    nameKept.forEach((field, kept) -> {
      boolean shown = kept;
      for (Field outer = field.parent; outer != null; outer = outer.parent) {
        shown &= nameKept.getOrDefault(outer, true);
      }
      if (shown) {
        paths.add(field.path());
      }
    });
    return paths;
  }

  private boolean keepsValue(Field field) {
    return field.parent != null && (keep.contains(field.path()) || keepsValue(field.parent));
  }

  private boolean keepsName(Field field) {
    Field parent = requireNonNull(field.parent);
    if (keepsValue(field) || keep.stream().anyMatch(path -> path.startsWith(field.path() + "."))) {
      return true;
    }
    return IDENTIFIER.matcher(field.name).matches()
        && !originals.contains(field.name)
        && field.present >= Math.max(2, MIN_NAME_SHARE * parent.objects)
        && records.computeIfAbsent(parent, JsonMasker::isRecord);
  }

  private static boolean isRecord(Field object) {
    return object.children.values().stream()
        .anyMatch(child -> child.present >= MIN_COMMON_NAME_SHARE * object.objects);
  }
}
