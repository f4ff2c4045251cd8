package io.lagdrill.fault;

import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.clients.RunNames;
import io.lagdrill.clients.Sessions;
import java.sql.SQLException;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Ends the sessions of one group's sink, and no others, once a second. */
record DroppedConnections(PostgresAccess postgres, RunNames names, String group)
    implements Breakage {
  private static final Logger LOG = Logger.getLogger(DroppedConnections.class.getName());

  @Override
  public String describe() {
    return "the connections of " + group + " are dropped";
  }

  @Override
  public void begin() throws SQLException {
    Sessions.endAll(postgres, names.application(group));
  }

  @Override
  public void sustain() {
    try {
      begin();
    } catch (SQLException away) {
      LOG.log(Level.FINE, "a database that is away has no connections to drop", away);
    }
  }
}
