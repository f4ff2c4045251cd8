package io.lagdrill.drill.message;

import io.lagdrill.drill.value.FieldType;
import io.lagdrill.drill.value.Value;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The fields that a topic's values have, for the parameters of a {@code sql} sink.
 *
 * @param type the type from the topic's schema, if it has one
 * @param paths the dotted path of every field and array element in examples of the values
 */
public record TopicFields(@Nullable FieldType type, Set<String> paths) {
  public static TopicFields of(@Nullable FieldType type, List<Value> examples) {
    Set<String> paths = new TreeSet<>();
    examples.forEach(example -> addPaths(example, "", paths));
    return new TopicFields(type, paths);
  }

  private static void addPaths(Value value, String prefix, Set<String> paths) {
    BiConsumer<Object, Value> child =
        (name, inner) -> {
          paths.add(prefix + name);
          addPaths(inner, prefix + name + ".", paths);
        };
    switch (value) {
      case Value.Members object ->
          object.members().forEach(member -> child.accept(member.name(), member.value()));
      case Value.Items(List<Value> items) ->
          IntStream.range(0, items.size()).forEach(i -> child.accept(i, items.get(i)));
      case Value.Branch branch -> addPaths(branch.value(), prefix, paths);
      default -> {}
    }
  }

  /** Returns the same with only some paths, which are given without their array indexes. */
  public TopicFields retaining(Set<String> kept) {
    return new TopicFields(
        type,
        paths.stream()
            .filter(path -> kept.contains(path.replaceAll("\\.\\d{1,4}(?=\\.|$)|^\\d{1,4}\\.", "")))
            .collect(Collectors.toCollection(TreeSet::new)));
  }

  public boolean has(List<String> path) {
    return type != null ? type.has(path) : paths.contains(String.join(".", path));
  }
}
