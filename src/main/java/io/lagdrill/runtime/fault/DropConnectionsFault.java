package io.lagdrill.runtime.fault;

import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.PostgresSessions;
import java.sql.SQLException;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Ends the sessions of one group's sink, and no others, once a second. */
record DropConnectionsFault(PostgresAccess postgres, RunNames names, String group)
    implements FaultAction {
  private static final Logger LOG = Logger.getLogger(DropConnectionsFault.class.getName());

  @Override
  public String describe() {
    return "the connections of " + group + " are dropped";
  }

  @Override
  public void begin() throws SQLException {
    PostgresSessions.endAll(postgres, names.application(group));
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
