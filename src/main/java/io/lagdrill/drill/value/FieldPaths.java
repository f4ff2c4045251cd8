package io.lagdrill.drill.value;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/**
 * Walks the leaves of a value. A leaf's path is the names above it with dots between them, and it
 * skips arrays, as in {@code lines.sku}. The paths of a key and of headers start with a prefix.
 */
public final class FieldPaths {
  public static final String VALUE = "";
  public static final String KEY = "key:";
  public static final String HEADER = "header:";

  private FieldPaths() {}

  public static String child(String path, String name) {
    return path.isEmpty() || path.equals(KEY) || path.equals(HEADER)
        ? path + name
        : path + "." + name;
  }

  /**
   * Returns a value in which a function has replaced each leaf, given its path. Nulls stay as they
   * are.
   */
  public static Value map(Value value, String path, BiFunction<String, Value, Value> leaf) {
    return switch (value) {
      case Value.Word.NULL -> value;
      case Value.Members object -> {
        List<Value.Member> members = new ArrayList<>(object.members().size());
        for (Value.Member member : object.members()) {
          members.add(
              new Value.Member(
                  member.name(), map(member.value(), child(path, member.name()), leaf)));
        }
        yield new Value.Members(members, object.declared());
      }
      case Value.Items(List<Value> items) ->
          new Value.Items(items.stream().map(item -> map(item, path, leaf)).toList());
      case Value.Branch(String type, Value inner) -> new Value.Branch(type, map(inner, path, leaf));
      default -> leaf.apply(path, value);
    };
  }

  public static void forEach(Value value, String path, BiConsumer<String, Value> action) {
    Value _ =
        map(
            value,
            path,
            (at, leaf) -> {
              action.accept(at, leaf);
              return leaf;
            });
  }
}
