package io.lagdrill.infra.postgres;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.RunNames;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Finds the schemas and sessions that runs have in a database, and drops those schemas. */
public record RunSchemasAndSessions(PostgresAccess postgres) {

  /** Lists the schemas that are named like a run's. */
  public List<String> schemas() {
    return query("SELECT nspname FROM pg_namespace WHERE nspname ~ '^lagdrill_\\w+$'");
  }

  /** Returns the ids of the runs that have a session in the database. */
  public Set<String> connectedRuns() {
    return query("SELECT DISTINCT application_name FROM pg_stat_activity").stream()
        .flatMap(name -> RunNames.runOf(name).stream())
        .collect(toSet());
  }

  /**
   * Returns whether a session of this name is at work. One that a dead machine left behind is not.
   */
  public boolean hasActiveSession(String application) {
    return query(
            "SELECT application_name FROM pg_stat_activity WHERE state_change IS NULL OR state ="
                + " 'active' OR state_change > now() - interval '5 seconds'")
        .contains(application);
  }

  /** Refuses if an object outside a schema would be dropped with it. */
  public void requireDroppable(String schema) {
    try (Connection connection = postgres.connect()) {
      SinkSchema.requireNoDependents(connection, schema);
    } catch (SQLException e) {
      throw cannotDrop(schema, e);
    }
  }

  public void drop(String schema) {
    try (Connection connection = postgres.connect()) {
      SinkSchema.drop(connection, schema);
    } catch (SQLException e) {
      throw cannotDrop(schema, e);
    }
  }

  private static DrillException cannotDrop(String schema, SQLException cause) {
    return new DrillException("cannot drop the schema " + schema, cause);
  }

  private List<String> query(String sql) {
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(requireNonNullElse(rows.getString(1), ""));
      }
      return values;
    } catch (SQLException e) {
      throw new DrillException("cannot look for what runs left in Postgres", e);
    }
  }
}
