package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A drill as text, lists and maps, with aliases expanded. Overrides edit it in place. */
sealed interface YamlNode {
  SourcePosition position();

  /** Whether a key with this value counts as left out. */
  default boolean absent() {
    return this instanceof Scalar text && text.value == null;
  }

  /**
   * A scalar.
   *
   * @param value null where nothing was typed, or a variable gave nothing
   * @param variables the names of those that went into the value
   * @param unresolved why a variable in it has no value
   */
  record Scalar(
      @Nullable String value,
      SourcePosition position,
      List<String> variables,
      @Nullable String unresolved)
      implements YamlNode {
    Scalar(@Nullable String value, SourcePosition position) {
      this(value, position, List.of(), null);
    }

    String orEmpty() {
      return requireNonNullElse(value, "");
    }
  }

  /** A list. */
  record Sequence(List<YamlNode> items, SourcePosition position) implements YamlNode {}

  /** A map, and where each of its keys stands. */
  record Mapping(
      Map<String, YamlNode> values, Map<String, SourcePosition> keys, SourcePosition position)
      implements YamlNode {
    Mapping(SourcePosition position) {
      this(new LinkedHashMap<>(), new HashMap<>(), position);
    }

    void put(String key, SourcePosition at, YamlNode value) {
      values.put(key, value);
      keys.put(key, at);
    }

    void put(String key, String text) {
      put(key, position, new Scalar(text, position));
    }

    void remove(String key) {
      values.remove(key);
    }

    SourcePosition whereIs(String key) {
      return keys.getOrDefault(key, position);
    }

    /** The map under a key, or an empty one that belongs to nothing. */
    Mapping section(String key) {
      return values.get(key) instanceof Mapping fields ? fields : new Mapping(position);
    }

    /** The list under a key, or an empty one that belongs to nothing. */
    List<YamlNode> list(String key) {
      return values.get(key) instanceof Sequence list ? list.items : new ArrayList<>();
    }

    String text(String key) {
      return values.get(key) instanceof Scalar text ? text.orEmpty() : "";
    }
  }
}
