package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A node of a drill's YAML tree, with aliases expanded. Overrides edit the tree in place. */
sealed interface YamlNode {
  SourcePosition position();

  /** Returns whether a key with this value counts as left out. */
  default boolean absent() {
    return this instanceof Scalar text && text.value == null;
  }

  /**
   * A piece of text.
   *
   * @param value the text, or null if nothing was typed or a variable was empty
   * @param variables the names of the variables that went into the value
   * @param unresolved the reason why a variable in it has no value, if one has none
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

  /** A list of nodes. */
  record Sequence(List<YamlNode> items, SourcePosition position) implements YamlNode {}

  /** A map of nodes, with the position of each key. */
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

    /** Returns the map under a key, or else an empty map that is not part of the tree. */
    Mapping section(String key) {
      return values.get(key) instanceof Mapping fields ? fields : new Mapping(position);
    }

    /** Returns the list under a key, or else an empty list that is not part of the tree. */
    List<YamlNode> list(String key) {
      return values.get(key) instanceof Sequence list ? list.items : new ArrayList<>();
    }

    String text(String key) {
      return values.get(key) instanceof Scalar text ? text.orEmpty() : "";
    }
  }
}
