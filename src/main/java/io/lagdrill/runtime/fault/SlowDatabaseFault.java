package io.lagdrill.runtime.fault;

import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.postgres.PostgresAccess;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Makes each transaction on a group's table take half a second longer, with a trigger. */
record SlowDatabaseFault(PostgresAccess postgres, RunNames names, String group, int number)
    implements FaultAction {

  @Override
  public String describe() {
    return "each write of " + group + " takes 500ms longer";
  }

  @Override
  public void begin() throws SQLException {
    execute(
        """
        CREATE FUNCTION %1$s() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
          IF current_setting('lagdrill.slept', true) IS DISTINCT FROM 'yes' THEN
            PERFORM set_config('lagdrill.slept', 'yes', true), pg_sleep(0.5);
          END IF;
          RETURN NULL;
        END $$;
        CREATE TRIGGER slow_%3$d BEFORE INSERT ON %2$s FOR EACH STATEMENT EXECUTE FUNCTION %1$s()
        """
            .formatted(function(), names.table(group), number));
  }

  @Override
  public void undo() throws SQLException {
    execute("DROP FUNCTION IF EXISTS " + function() + "() CASCADE");
  }

  private String function() {
    return names.schema() + ".slow_" + number;
  }

  private void execute(String sql) throws SQLException {
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(30);
      statement.execute(sql);
    }
  }
}
