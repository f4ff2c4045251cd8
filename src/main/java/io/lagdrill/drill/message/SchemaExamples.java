package io.lagdrill.drill.message;

import io.lagdrill.drill.Template;
import io.lagdrill.drill.value.FieldPaths;
import io.lagdrill.drill.value.FieldType;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Makes up values for a schema. Each has its own branches, optional fields and lengths of arrays,
 * and its leaves are generated for each message.
 */
final class SchemaExamples {
  private static final double NULL_SHARE = 0.1;
  private static final int MAX_ELEMENTS = 3;

  /** After so many leaves, a value takes nothing more that is optional. */
  private static final int MAX_LEAVES = 500;

  private final TemplateLeaves leaves;
  private final Map<String, Value> given;
  private final SplittableRandom random;
  private final Deque<String> enclosing = new ArrayDeque<>();
  private int leavesMade;

  /** Creates a maker of values that have the given leaves at their paths. */
  SchemaExamples(TemplateLeaves leaves, Map<String, Value> given, long seed) {
    this.leaves = leaves;
    this.given = given;
    random = new SplittableRandom(seed);
  }

  /** Returns a key of a type, in which every field is the same leaf. */
  static Value keyOf(FieldType type, Value key) {
    if (!(type instanceof FieldType.Struct struct)) {
      return key;
    }
    return new Value.Members(
        struct.fields().get().keySet().stream().map(name -> new Value.Member(name, key)).toList(),
        true);
  }

  Value next(FieldType type) {
    leavesMade = 0;
    return value(type, FieldPaths.VALUE);
  }

  private Value value(FieldType type, String path) {
    if (given.containsKey(path)) {
      return given.get(path);
    }
    leavesMade++;
    return switch (type) {
      case FieldType.Simple.NULL -> Value.Word.NULL;
      case FieldType.Simple.FLAG -> choice(List.of(Value.Word.TRUE, Value.Word.FALSE));
      case FieldType.Simple.INTEGER -> leaves.of(new Template.Range(1, 1_000_000, 0), false);
      case FieldType.Simple.REAL -> leaves.of(new Template.Range(1, 100_000, 2), false);
      case FieldType.Simple.TEXT -> leaves.of(new Template.Words(8, 24), false);
      case FieldType.Simple.UUID -> leaves.of(Template.Field.UUID, false);
      case FieldType.Simple.TIME -> leaves.of(Template.Field.TIME, false);
      case FieldType.Untyped _ -> value(FieldType.Simple.TEXT, path);
      case FieldType.Constants constants -> choice(constants.options());
      case FieldType.ByteString(int size) ->
          size < 0 ? value(FieldType.Simple.TEXT, path) : randomBytes(size);
      case FieldType.Decimal(int precision, int scale) -> {
        int decimals = Math.min(scale, 4);
        yield leaves.of(
            new Template.Range(
                0, Math.powExact(10L, Math.min(precision - scale, 4) + decimals) - 1, decimals),
            false);
      }
      case FieldType.ListOf list ->
          new Value.Items(
              IntStream.range(0, length(list.element()))
                  .mapToObj(_ -> value(list.element(), path))
                  .toList());
      case FieldType.MapOf map ->
          new Value.Members(
              IntStream.range(0, length(map.element()))
                  .mapToObj(i ->
                      new Value.Member(mapKey(map.key(), i), value(map.element(), path + ".*")))
                  .toList(),
              false);
      case FieldType.Union union -> branch(union, path);
      case FieldType.Struct struct -> struct(struct, path);
    };
  }

  private static Value choice(List<Value> options) {
    return options.size() == 1
        ? options.getFirst()
        : new Value.GeneratedChoice(options, message -> message.random.nextInt(options.size()));
  }

  private Value randomBytes(int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    return new Value.Binary(bytes);
  }

  private static String mapKey(FieldType type, int index) {
    return type == FieldType.Simple.FLAG
        ? Boolean.toString(index % 2 == 0)
        : (type == FieldType.Simple.INTEGER ? "" : "key") + (index + 1);
  }

  private int length(FieldType element) {
    return isWanted(element) ? 1 + random.nextInt(MAX_ELEMENTS) : 0;
  }

  /**
   * Something optional is left out once the value is large, or if its type is already twice above
   * it.
   */
  private boolean isWanted(FieldType type) {
    return switch (type) {
      case FieldType.Struct struct ->
          leavesMade < MAX_LEAVES && Collections.frequency(enclosing, struct.name()) < 2;
      case FieldType.Union union -> union.branches().values().stream().anyMatch(this::isWanted);
      default -> true;
    };
  }

  private boolean leadsToGiven(String path) {
    return given.keySet().stream()
        .anyMatch(wanted -> wanted.equals(path) || wanted.startsWith(path + "."));
  }

  private Value branch(FieldType.Union union, String path) {
    List<Map.Entry<String, FieldType>> wanted =
        union.branches().entrySet().stream()
            .filter(
                branch -> branch.getValue() != FieldType.Simple.NULL && isWanted(branch.getValue()))
            .toList();
    boolean nullable = union.branches().containsValue(FieldType.Simple.NULL);
    if (nullable
        && (wanted.isEmpty() || (random.nextDouble() < NULL_SHARE && !leadsToGiven(path)))) {
      return Value.Word.NULL;
    }
    List<Map.Entry<String, FieldType>> options =
        wanted.isEmpty() ? List.copyOf(union.branches().entrySet()) : wanted;
    if (options.isEmpty()) {
      throw new FormatException("a union has no types");
    }
    Map.Entry<String, FieldType> chosen = options.get(random.nextInt(options.size()));
    return new Value.Branch(chosen.getKey(), value(chosen.getValue(), path));
  }

  private Value struct(FieldType.Struct struct, String path) {
    if (enclosing.size() > Value.MAX_DEPTH / 4) {
      throw new FormatException(struct.name() + " must always contain itself, so no value fits it");
    }
    Map<String, FieldType> fields = new LinkedHashMap<>(struct.fields().get());
    for (List<String> oneOf : struct.oneOfs()) {
      String chosen =
          oneOf.stream()
              .filter(name -> leadsToGiven(FieldPaths.child(path, name)))
              .findFirst()
              .orElse(oneOf.get(random.nextInt(oneOf.size())));
      oneOf.stream().filter(name -> !name.equals(chosen)).forEach(fields::remove);
    }
    enclosing.push(struct.name());
    List<Value.Member> members = new ArrayList<>();
    fields.forEach((name, type) -> {
      if (!struct.optional().contains(name) || isWanted(type)) {
        members.add(new Value.Member(name, value(type, FieldPaths.child(path, name))));
      }
    });
    enclosing.pop();
    return new Value.Members(members, true);
  }
}
