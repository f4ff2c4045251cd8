package io.lagdrill.drain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lagdrill.clients.RunNames;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.SinkSpec;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Creates and drops the run's schema, from the files in {@code sql/}. */
public final class SinkSchema {
  private SinkSchema() {}

  /** Creates the schema, a table for each group that writes, and checkpoints at the start. */
  public static void create(Connection connection, Drill drill, RunNames names)
      throws SQLException {
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.execute(script("schema").replace(":schema", names.schema()));
      for (String group : names.tables().keySet()) {
        statement.execute(script("table").replace(":table", names.table(group)));
        if (drill.group(group).sink().mode() != SinkSpec.Mode.COPY) {
          statement.execute(script("key").replace(":table", names.table(group)));
        }
        new Checkpoints(names, group).create(connection, drill);
      }
    }
    connection.commit();
  }

  /** Drops a schema that lagdrill named, if it is there. */
  public static void drop(Connection connection, String schema) throws SQLException {
    if (!schema.matches("\\w+") || RunNames.runOf(schema).isEmpty()) {
      throw new IllegalArgumentException(schema + " is not a run's schema");
    }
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
