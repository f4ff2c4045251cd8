package io.lagdrill.drill.mask;

import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FieldPaths;
import io.lagdrill.drill.value.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Decides which names in messages are structure, and which are data, as in a map from users to
 * balances. A name that no schema declares is kept only if it looks like an identifier, recurs, is
 * no one's value or key, and its object is a record: one that nearly always has some name in
 * common. A name that the surveyed messages did not have is data. So is a key of a schema's map.
 */
public final class FieldNames {
  private static final Pattern IDENTIFIER =
      Pattern.compile("(?!.*\\d{3})[\\p{L}_$@][\\p{L}\\d_$-]{0,63}");
  private static final Pattern HEADER_NAME =
      Pattern.compile("(?!.*\\d{3})[\\p{L}_][\\p{L}\\d_.-]{0,63}");
  private static final double MIN_COMMON_NAME_SHARE = 0.9;
  private static final double MIN_NAME_SHARE = 0.05;

  /** How often a path held an object, and how often that had each name. */
  private static final class Counts {
    int objects;
    final Map<String, Integer> names = new HashMap<>();
    final Set<String> declared = new HashSet<>();
  }

  private final Map<String, Counts> counts = new HashMap<>();
  private final Set<String> values = new HashSet<>();
  private final Map<String, Set<String>> keptNames = new HashMap<>();
  private final Set<String> shownPaths = new TreeSet<>();
  private final Set<String> declaredPaths = new HashSet<>();
  private final Set<String> keep;

  /**
   * Surveys messages. The fields at the paths of {@code keep} are not masked, and nor is anything
   * in them.
   */
  public FieldNames(List<DecodedMessage> messages, Set<String> keep) {
    this.keep = keep;
    for (DecodedMessage message : messages) {
      count(message.value(), FieldPaths.VALUE);
      count(message.headers(), FieldPaths.HEADER);
      count(message.key(), FieldPaths.KEY);
    }
    List.of(FieldPaths.VALUE, FieldPaths.HEADER, FieldPaths.KEY)
        .forEach(root -> decide(root, keep.contains(root), false));
    if (messages.stream().anyMatch(message -> message.key() != Value.Word.NULL)) {
      shownPaths.add(FieldPaths.KEY);
    }
    counts.clear();
    values.clear();
  }

  private void count(Value value, String path) {
    switch (value) {
      case Value.Members object -> {
        Counts seen = counts.computeIfAbsent(path, _ -> new Counts());
        seen.objects++;
        for (Value.Member member : object.members()) {
          seen.names.merge(member.name(), 1, Integer::sum);
          if (object.declared()) {
            seen.declared.add(member.name());
          }
          count(member.value(), FieldPaths.child(path, member.name()));
        }
      }
      case Value.Items(List<Value> items) -> items.forEach(item -> count(item, path));
      case Value.Branch branch -> count(branch.value(), path);
      default -> values.add(value.asText());
    }
  }

  private void decide(String path, boolean insideKept, boolean insideSchema) {
    Counts seen = counts.remove(path);
    if (seen == null) {
      return;
    }
    boolean headers = path.equals(FieldPaths.HEADER);
    boolean isRecord =
        headers
            || seen.names.values().stream()
                .anyMatch(present -> present >= MIN_COMMON_NAME_SHARE * seen.objects);
    seen.names.forEach((name, present) -> {
      String child = FieldPaths.child(path, name);
      boolean structure =
          !insideSchema
              && isRecord
              && (headers ? HEADER_NAME : IDENTIFIER).matcher(name).matches()
              && !values.contains(name)
              && present >= Math.max(2, MIN_NAME_SHARE * seen.objects);
      boolean asked =
          keep.contains(child) || keep.stream().anyMatch(kept -> kept.startsWith(child + "."));
      boolean kept = insideKept || asked || structure || seen.declared.contains(name);
      if (kept) {
        keptNames.computeIfAbsent(path, _ -> new HashSet<>()).add(name);
        if (path.isEmpty() || headers || path.equals(FieldPaths.KEY) || shownPaths.contains(path)) {
          shownPaths.add(child);
        }
      }
      if (seen.declared.contains(name)) {
        declaredPaths.add(child);
      }
      decide(child, insideKept || keep.contains(child), insideSchema || !seen.declared.isEmpty());
    });
  }

  /** Returns the paths in which no name is masked. */
  public Set<String> shownPaths() {
    return shownPaths;
  }

  /**
   * Returns those of them whose last name no schema declares, so that it was only judged not to be
   * data.
   */
  public List<String> judgedPaths() {
    return shownPaths.stream()
        .filter(path -> !declaredPaths.contains(path) && !path.equals(FieldPaths.KEY))
        .toList();
  }

  boolean keepsName(String path, String name) {
    return keptNames.getOrDefault(path, Set.of()).contains(name);
  }

  /** Returns whether the user named exactly this path. */
  boolean isNamedToKeep(String path) {
    return keep.contains(path);
  }

  /** Returns whether a path is one that the user named, or lies inside one. */
  public boolean keepsValue(String path) {
    return keep.stream()
        .anyMatch(kept -> path.equals(kept) || path.startsWith(FieldPaths.child(kept, "")));
  }
}
