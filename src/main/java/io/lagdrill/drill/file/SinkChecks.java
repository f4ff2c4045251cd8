package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.NamedStatement;
import io.lagdrill.drill.SinkSpec;

/** A sink's settings against its mode. */
final class SinkChecks {
  private SinkChecks() {}

  static void check(Drill drill, Problems problems) {
    drill.groups().forEach((name, group) -> sink("groups." + name + ".sink", group, problems));
  }

  private static void sink(String path, Group group, Problems problems) {
    SinkSpec sink = group.sink();
    boolean sql = sink.mode() == SinkSpec.Mode.SQL;
    String statement = sink.statement();
    problems.require(
        !group.isExternal() || (!sql && sink.prefill() == 0),
        path,
        "an external group has no sink of lagdrill's; the team's application does the writing");
    problems.require(
        sql || (sink.setup() == null && statement == null),
        path + (statement == null ? ".setup" : ".statement"),
        "setup and statement need mode: sql");
    problems.require(!sql || statement != null, path + ".mode", "mode: sql needs a statement");
    problems.require(
        !sql || sink.payload() == SinkSpec.Payload.FULL,
        path + ".payload",
        "with mode: sql, the statement says what is stored");
    problems.require(
        sink.prefill() == 0 || (!sql && sink.mode() != SinkSpec.Mode.NONE),
        path + ".prefill",
        sql
            ? "with mode: sql the table is yours; fill it in setup, from generate_series"
            : "mode: none has no table to fill");
    if (statement != null) {
      try {
        NamedStatement.parse(statement);
      } catch (IllegalArgumentException e) {
        problems.require(false, path + ".statement", String.valueOf(e.getMessage()));
      }
    }
  }
}
