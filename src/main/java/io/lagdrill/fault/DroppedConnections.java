package io.lagdrill.fault;

import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.clients.RunNames;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** Ends the sessions of one group's sink, and no others, once a second. */
record DroppedConnections(PostgresAccess postgres, RunNames names, String group)
    implements Breakage {

  @Override
  public String describe() {
    return "the connections of " + group + " are dropped";
  }

  @Override
  public void begin() throws SQLException {
    try (Connection connection = postgres.connect();
        PreparedStatement drop =
            connection.prepareStatement(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                    + " WHERE application_name = left(?, 63) AND usename = current_user")) {
      drop.setString(1, names.application(group));
      drop.execute();
    }
  }

  @Override
  public void sustain() throws SQLException {
    begin();
  }
}
