package io.lagdrill.drill.file;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.NamedStatement;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.message.TopicFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks that each sink's settings suit its mode. */
public final class SinkChecks {
  private SinkChecks() {}

  static void check(
      Drill drill, Function<String, @Nullable TopicFields> fields, ValidationErrors errors) {
    drill.groups().keySet().forEach(name -> sink(drill, name, fields, errors));
  }

  private static void sink(
      Drill drill,
      String name,
      Function<String, @Nullable TopicFields> fields,
      ValidationErrors errors) {
    String path = "groups." + name + ".sink";
    Group group = drill.group(name);
    SinkSpec sink = group.sink();
    boolean sql = sink.mode().runsUserSql();
    String statement = sink.statement();
    errors.require(
        !group.isExternal() || (!sql && sink.prefill() == 0),
        path,
        "an external group has no sink of lagdrill's; the team's application does the writing");
    errors.require(
        group.external() == null
            || group.external().count() == null
            || !drill.postgres().sandboxed()
            || drill.writesToDatabase()
            || errors.isBroken("postgres.url"),
        "groups." + name + ".external.count",
        "count is a query to the application's database, so the drill needs postgres.url");
    errors.require(
        sql || (sink.setup() == null && statement == null),
        path + (statement == null ? ".setup" : ".statement"),
        "setup and statement need mode: sql");
    errors.require(!sql || statement != null, path + ".mode", "mode: sql needs a statement");
    errors.require(
        !sql || sink.payload() == SinkSpec.Payload.FULL,
        path + ".payload",
        "with mode: sql, the statement says what is stored");
    errors.require(
        sink.prefill() == 0 || sink.mode().hasBuiltInTable(),
        path + ".prefill",
        sql
            ? "with mode: sql the table is yours; fill it in setup, from generate_series"
            : "mode: none has no table to fill");
    if (statement != null) {
      try {
        unknownField(drill, name, fields)
            .ifPresent(problem -> errors.at(path + ".statement", problem));
      } catch (IllegalArgumentException e) {
        errors.require(false, path + ".statement", String.valueOf(e.getMessage()));
      }
    }
  }

  /**
   * Describes a parameter of a group's statement that no topic of the group has. It would be bound
   * as null, and the drill would write too little.
   *
   * @param fields gives a topic's fields, or null if they are not known
   */
  public static Optional<String> unknownField(
      Drill drill, String group, Function<String, @Nullable TopicFields> fields) {
    String statement = drill.group(group).sink().statement();
    List<String> parameters =
        statement == null
            ? List.of()
            : NamedStatement.parse(statement).parameters().stream()
                .filter(parameter -> !NamedStatement.fieldOf(parameter).isEmpty())
                .toList();
    List<TopicFields> topics = new ArrayList<>();
    for (String topic : parameters.isEmpty() ? List.<String>of() : drill.topicsOf(group)) {
      TopicFields known = fields.apply(topic);
      if (known == null) {
        return Optional.empty();
      }
      topics.add(known);
    }
    Set<String> paths =
        topics.stream()
            .flatMap(topic -> topic.paths().stream())
            .collect(Collectors.toCollection(TreeSet::new));
    return parameters.stream()
        .filter(parameter ->
            topics.stream().noneMatch(topic -> topic.has(NamedStatement.fieldOf(parameter))))
        .findFirst()
        .map(parameter ->
            paths.isEmpty()
                ? ":"
                    + parameter
                    + " is a field of a JSON value, so a topic needs a template or samples"
                : SpellingSuggester.unknown(
                    "field", String.join(".", NamedStatement.fieldOf(parameter)), paths));
  }
}
