package io.lagdrill.runtime.fault;

import io.lagdrill.infra.postgres.PostgresSessions;
import java.sql.SQLException;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Terminates the database sessions of one group's sink, and no others, once a second. */
record DropConnectionsFault(FaultContext context) implements FaultAction {
  private static final Logger LOG = Logger.getLogger(DropConnectionsFault.class.getName());

  @Override
  public String describe() {
    return "the connections of " + context.group() + " are dropped";
  }

  @Override
  public void begin() throws SQLException {
    PostgresSessions.terminateAll(
        context.postgres(), context.names().sinkApplicationName(context.group()));
  }

  @Override
  public void sustain() {
    try {
      begin();
    } catch (SQLException e) {
      LOG.log(Level.FINE, "a database that is down has no connections to drop", e);
    }
  }
}
