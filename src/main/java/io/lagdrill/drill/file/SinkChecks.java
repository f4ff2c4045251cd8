package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.NamedStatement;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.Topic;
import java.util.Set;
import java.util.TreeSet;

/** Checks that each sink's settings suit its mode. */
final class SinkChecks {
  private SinkChecks() {}

  static void check(Drill drill, ValidationErrors errors) {
    drill.groups().keySet().forEach(name -> sink(drill, name, errors));
  }

  private static void sink(Drill drill, String name, ValidationErrors errors) {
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
        fields(drill, name, NamedStatement.parse(statement));
      } catch (IllegalArgumentException e) {
        errors.require(false, path + ".statement", String.valueOf(e.getMessage()));
      }
    }
  }

  /** A field that no message has would be bound as null, and the drill would write too little. */
  private static void fields(Drill drill, String group, NamedStatement statement) {
    Set<String> known = new TreeSet<>();
    for (String name : drill.topicsOf(group)) {
      Topic topic = drill.workload().topics().get(name);
      if (topic == null || topic.samples() != null) {
        return;
      }
      if (topic.template() != null) {
        known.addAll(TemplateJson.fieldPaths(topic.template()));
      }
    }
    for (String parameter : statement.parameters()) {
      String field = String.join(".", NamedStatement.fieldOf(parameter));
      if (!field.isEmpty() && !known.contains(field)) {
        throw new IllegalArgumentException(
            known.isEmpty()
                ? ":"
                    + parameter
                    + " is a field of a JSON value, so a topic needs a template or samples"
                : SpellingSuggester.unknown("field", field, known));
      }
    }
  }
}
