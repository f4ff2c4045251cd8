package io.lagdrill.fault;

import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.clients.RunNames;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Holds a lock that stops writes to a group's table. It dies with its connection. */
final class LockedTable implements Breakage {
  private final PostgresAccess postgres;
  private final RunNames names;
  private final String group;
  private @Nullable Connection holder;

  LockedTable(PostgresAccess postgres, RunNames names, String group) {
    this.postgres = postgres;
    this.names = names;
    this.group = group;
  }

  @Override
  public String describe() {
    return "the table of " + group + " is locked";
  }

  @Override
  public void begin() throws SQLException {
    holder = postgres.connect();
    holder.setAutoCommit(false);
    try (Statement statement = holder.createStatement()) {
      statement.setQueryTimeout(30);
      statement.execute("SET LOCAL idle_in_transaction_session_timeout = 0");
      statement.execute("LOCK TABLE " + names.table(group) + " IN SHARE MODE");
    }
  }

  @Override
  public void undo() throws SQLException {
    if (holder != null) {
      holder.close();
    }
  }
}
