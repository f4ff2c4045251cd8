package io.lagdrill.infra.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.SinkSpec;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Creates and drops the run's schema, from the files in {@code sql/}. */
public final class SinkSchema {
  private static final long MAX_PREFILL_ROWS_PER_INSERT = 1_000_000;

  private SinkSchema() {}

  /**
   * Creates the schema, with a table and initial checkpoints for each group that writes, and the
   * tables of the SQL canaries.
   *
   * @param onProgress receives a line after each step of a prefill, and may stop it by throwing
   */
  public static void create(
      PostgresAccess postgres, Drill drill, RunNames names, Consumer<String> onProgress)
      throws SQLException {
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute(script("schema").replace(":schema", names.schema()));
      for (String group : names.tables().keySet()) {
        SinkSpec sink = drill.group(group).sink();
        List<String> scripts =
            switch (sink.mode().storage()) {
              case KEYED_TABLE -> List.of("table", "key");
              case UNKEYED_TABLE -> List.of("table");
              case NOWHERE -> List.of();
              case USER_TABLES -> List.of("receipts");
            };
        for (String script : scripts) {
          statement.execute(script(script).replace(":table", names.table(group)));
        }
        new CheckpointTable(names, group).create(connection, drill);
        if (sink.mode().runsUserSql()) {
          UserSqlSetup.setUp(
              connection,
              postgres,
              names,
              new UserSqlSetup.UserSql(
                  "groups." + group + ".sink",
                  sink.setup(),
                  "statement",
                  requireNonNull(sink.statement())));
        }
      }
      for (String name : drill.canaries().keySet()) {
        Canary canary = drill.canary(name);
        if (canary.sql() != null) {
          UserSqlSetup.setUp(
              connection,
              postgres,
              names,
              new UserSqlSetup.UserSql(
                  "canaries." + name,
                  canary.setup(),
                  "sql",
                  CanaryConnection.statements(drill, canary.sql()).get()));
        }
      }
      connection.commit();
      connection.setAutoCommit(true);
      for (String group : names.tables().keySet()) {
        prefill(connection, drill, names, group, onProgress);
      }
    }
  }

  private static void prefill(
      Connection connection, Drill drill, RunNames names, String group, Consumer<String> onProgress)
      throws SQLException {
    long rows = drill.group(group).sink().prefill();
    List<String> topics = drill.topicsOf(group);
    long rowsPerInsert = Math.max(1, Math.min(MAX_PREFILL_ROWS_PER_INSERT, rows / topics.size()));
    try (PreparedStatement insert =
        connection.prepareStatement(script("prefill").replace(":table", names.table(group)))) {
      for (long done = 0; done < rows; done += rowsPerInsert) {
        String topic = topics.get((int) (done / rowsPerInsert % topics.size()));
        long upTo = Math.min(rows, done + rowsPerInsert);
        insert.setInt(1, drill.workload().topicNames().indexOf(topic));
        insert.setInt(2, drill.workload().topic(topic).partitions());
        insert.setLong(3, done - rows);
        insert.setLong(4, upTo - rows - 1);
        insert.execute();
        onProgress.accept(
            "prefilling the table of %s: %s of %s rows"
                .formatted(
                    group, HumanFormat.count((double) upTo), HumanFormat.count((double) rows)));
      }
    }
  }

  /** Adds the column {@code unchanged} to receipt tables that a run of format 1 created. */
  public static void upgrade(PostgresAccess postgres, Drill drill, RunNames names)
      throws SQLException {
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(60);
      for (String group : names.tables().keySet()) {
        if (drill.group(group).runsUserSql()) {
          statement.execute(
              "ALTER TABLE " + names.table(group) + " ADD COLUMN IF NOT EXISTS unchanged integer");
        }
      }
    }
  }

  /** Throws a usage error that names any outside objects that dropping the schema would affect. */
  public static void requireNoDependents(Connection connection, String schema) throws SQLException {
    List<String> dependents = new ArrayList<>();
    try (PreparedStatement query = connection.prepareStatement(script("dependents"))) {
      query.setQueryTimeout(60);
      query.setString(1, schema);
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          dependents.add(rows.getString(1));
        }
      }
    }
    if (!dependents.isEmpty()) {
      throw new UsageException(
          "the schema %s was not dropped, because these objects outside it depend on it and would be dropped or altered too: %s. Drop or change them, and clean again."
              .formatted(schema, String.join("; ", dependents)));
    }
  }

  /** Drops a run's schema if it exists, unless an object outside it depends on it. */
  public static void drop(Connection connection, String schema) throws SQLException {
    if (!schema.matches("\\w+") || RunNames.runOf(schema).isEmpty()) {
      throw new IllegalArgumentException(schema + " is not a run's schema");
    }
    requireNoDependents(connection, schema);
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(60);
      statement.execute("DROP SCHEMA IF EXISTS " + schema + " CASCADE");
    }
  }

  private static String script(String name) {
    try (InputStream in = SinkSchema.class.getResourceAsStream("/sql/" + name + ".sql")) {
      return new String(requireNonNull(in, name).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
