package io.lagdrill.runtime.fault;

import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.PostgresSessions;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Holds a lock that stops writes to a group's table. It dies with its connection. */
final class LockTableFault implements FaultAction {
  /** The server lets go by itself this long after the fault's end, should this machine vanish. */
  private static final Duration OVERSTAY = Duration.ofMinutes(1);

  private final PostgresAccess postgres;
  private final RunNames names;
  private final String group;
  private final Duration length;
  private final String application;
  private @Nullable Connection holder;

  LockTableFault(
      PostgresAccess postgres, RunNames names, String group, Duration length, int number) {
    this.postgres = postgres;
    this.names = names;
    this.group = group;
    this.length = length;
    application = "lagdrill-" + names.drain() + "-fault-" + number;
  }

  @Override
  public String describe() {
    return "the table of " + group + " is locked";
  }

  @Override
  public void begin() throws SQLException {
    holder = postgres.dataSource(application).getConnection();
    holder.setAutoCommit(false);
    try (Statement statement = holder.createStatement()) {
      statement.setQueryTimeout(30);
      statement.execute(
          "SET LOCAL idle_in_transaction_session_timeout = "
              + Math.min(Integer.MAX_VALUE, length.plus(OVERSTAY).toMillis()));
      statement.execute("LOCK TABLE " + names.table(group) + " IN SHARE MODE");
    }
  }

  @Override
  public void undo() throws SQLException {
    if (holder != null) {
      holder.close();
    } else {
      PostgresSessions.endAll(postgres, application);
    }
  }
}
