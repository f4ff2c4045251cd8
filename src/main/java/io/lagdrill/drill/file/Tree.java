package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A drill as text, lists and maps, with aliases expanded. Overrides edit it in place. */
sealed interface Tree {
  Where where();

  /** Whether a key with this value counts as left out. */
  default boolean absent() {
    return this instanceof Text text && text.value == null;
  }

  /**
   * A scalar.
   *
   * @param value null where nothing was typed, or a variable gave nothing
   * @param variables the names of those that went into the value
   * @param unresolved why a variable in it has no value
   */
  record Text(
      @Nullable String value, Where where, List<String> variables, @Nullable String unresolved)
      implements Tree {
    Text(@Nullable String value, Where where) {
      this(value, where, List.of(), null);
    }

    String orEmpty() {
      return requireNonNullElse(value, "");
    }
  }

  /** A list. */
  record Items(List<Tree> items, Where where) implements Tree {}

  /** A map, and where each of its keys stands. */
  record Fields(Map<String, Tree> values, Map<String, Where> keys, Where where) implements Tree {
    Fields(Where where) {
      this(new LinkedHashMap<>(), new HashMap<>(), where);
    }

    void put(String key, Where at, Tree value) {
      values.put(key, value);
      keys.put(key, at);
    }

    void put(String key, String text) {
      put(key, where, new Text(text, where));
    }

    void remove(String... names) {
      for (String name : names) {
        values.remove(name);
      }
    }

    Where whereIs(String key) {
      return keys.getOrDefault(key, where);
    }

    /** The map under a key, or an empty one that belongs to nothing. */
    Fields section(String key) {
      return values.get(key) instanceof Fields fields ? fields : new Fields(where);
    }

    /** The list under a key, or an empty one that belongs to nothing. */
    List<Tree> list(String key) {
      return values.get(key) instanceof Items list ? list.items : new ArrayList<>();
    }

    String text(String key) {
      return values.get(key) instanceof Text text ? text.orEmpty() : "";
    }
  }
}
