package io.lagdrill.drill.value;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What a schema allows in one place. It says as much as is needed to make values up and to check a
 * path.
 */
public sealed interface FieldType {
  /** A leaf that is generated in the same way for every schema. */
  enum Simple implements FieldType {
    NULL,
    FLAG,
    INTEGER,
    REAL,
    TEXT,
    UUID,
    TIME
  }

  /** A leaf that takes one of a few constants, such as an enum. */
  record Constants(List<Value> options) implements FieldType {}

  /** Bytes, or exactly {@code size} of them if that is not negative. */
  record ByteString(int size) implements FieldType {}

  /** A decimal number. */
  record Decimal(int precision, int scale) implements FieldType {}

  /** An array. */
  record ListOf(FieldType element) implements FieldType {}

  /** A map, whose keys are of a simple type. */
  record MapOf(FieldType key, FieldType element) implements FieldType {}

  /** An Avro union, by the names of its types. */
  record Union(Map<String, FieldType> branches) implements FieldType {}

  /**
   * A record or a message. Its fields are supplied on demand, since it may contain itself.
   *
   * @param optional the fields that a value may leave out
   * @param oneOfs the groups of fields of which a value has at most one
   */
  record Struct(
      String name,
      Supplier<Map<String, FieldType>> fields,
      Set<String> optional,
      List<List<String>> oneOfs)
      implements FieldType {}

  /** Any JSON at all. */
  record Untyped() implements FieldType {}

  /** Returns whether a value of this type can have a path of names and array indexes. */
  default boolean has(List<String> path) {
    if (path.isEmpty()) {
      return true;
    }
    List<String> rest = path.subList(1, path.size());
    return switch (this) {
      case Struct struct -> {
        FieldType field = struct.fields.get().get(path.getFirst());
        yield field != null && field.has(rest);
      }
      case ListOf list -> path.getFirst().matches("\\d+") && list.element.has(rest);
      case MapOf map -> map.element.has(rest);
      case Union union -> union.branches.values().stream().anyMatch(branch -> branch.has(path));
      case Untyped _ -> true;
      default -> false;
    };
  }
}
