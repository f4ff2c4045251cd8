package io.lagdrill.drill.message;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The leaves that some messages have at each path. */
public final class FieldLeaves {
  private final Map<String, List<Value>> byPath = new LinkedHashMap<>();
  private final Set<String> repeated = new HashSet<>();

  private FieldLeaves() {}

  static FieldLeaves of(List<Value> values) {
    return ofMessages(
        values.stream()
            .map(value ->
                new DecodedMessage(Value.Word.NULL, DecodedMessage.NO_HEADERS, value, 0, null))
            .toList());
  }

  public static FieldLeaves ofMessages(List<DecodedMessage> messages) {
    FieldLeaves leaves = new FieldLeaves();
    for (DecodedMessage message : messages) {
      Set<String> seen = new HashSet<>();
      message.forEach((path, leaf) -> {
        leaves.byPath.computeIfAbsent(path, _ -> new ArrayList<>()).add(leaf);
        if (!seen.add(path)) {
          leaves.repeated.add(path);
        }
      });
    }
    return leaves;
  }

  /** Forgets all other paths, so that no error message can name them. */
  public FieldLeaves retaining(Set<String> paths) {
    byPath.keySet().retainAll(paths);
    return this;
  }

  /** Returns the paths in the order in which they first occur. */
  public Set<String> paths() {
    return byPath.keySet();
  }

  /** Returns whether any one message has several leaves at a path, as it does in an array. */
  public boolean isRepeated(String path) {
    return repeated.contains(path);
  }

  /**
   * Returns whether two paths have the same leaves, one in each message, as a field and a header
   * that repeats it do.
   */
  public boolean areEqual(String path, String other) {
    return !isRepeated(path)
        && at(path).stream()
            .map(Value::asText)
            .toList()
            .equals(at(other).stream().map(Value::asText).toList());
  }

  public List<Value> at(String path) {
    return byPath.getOrDefault(path, List.of());
  }

  /** Returns the leaves at a path that a setting names, and refuses a path that has none. */
  public List<Value> named(String setting, String path) {
    if (!byPath.containsKey(path)) {
      throw new TopicException(setting, SpellingSuggester.unknown("field", path, byPath.keySet()));
    }
    return at(path);
  }

  /** Returns the same for a setting that needs texts or whole numbers. */
  public List<Value> identifiers(String setting, String path) {
    if (!named(setting, path).stream().allMatch(IdShape::canBeId)) {
      throw new TopicException(setting, path + " must hold texts or whole numbers");
    }
    return at(path);
  }

  /** Returns the same for a setting that needs a path with one leaf in each message. */
  List<Value> single(String setting, String path) {
    if (isRepeated(path)) {
      throw new TopicException(setting, path + " is in an array, so a message has several of them");
    }
    return named(setting, path);
  }
}
