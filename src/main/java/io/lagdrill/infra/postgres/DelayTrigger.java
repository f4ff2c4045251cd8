package io.lagdrill.infra.postgres;

import io.lagdrill.core.unit.Seconds;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;

/**
 * A trigger that makes each transaction that inserts into a table sleep once, for {@link #DELAY}.
 *
 * @param schema the schema that holds the trigger's function
 * @param table the qualified and quoted name of the table
 * @param number tells this trigger from others in the same schema
 */
public record DelayTrigger(PostgresAccess postgres, String schema, String table, int number) {
  public static final Duration DELAY = Duration.ofMillis(500);

  private static final int QUERY_TIMEOUT_SECONDS = 30;

  public void create() throws SQLException {
    execute(
        """
        CREATE FUNCTION %1$s() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
          IF current_setting('lagdrill.slept', true) IS DISTINCT FROM 'yes' THEN
            PERFORM set_config('lagdrill.slept', 'yes', true), pg_sleep(%4$s);
          END IF;
          RETURN NULL;
        END $$;
        CREATE TRIGGER slow_%3$s BEFORE INSERT ON %2$s FOR EACH STATEMENT EXECUTE FUNCTION %1$s()
        """
            .formatted(function(), table, number, Seconds.of(DELAY)));
  }

  /** Drops the trigger and its function, if they exist. */
  public void drop() throws SQLException {
    execute("DROP FUNCTION IF EXISTS " + function() + "() CASCADE");
  }

  private String function() {
    return schema + ".slow_" + number;
  }

  private void execute(String sql) throws SQLException {
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(QUERY_TIMEOUT_SECONDS);
      statement.execute(sql);
    }
  }
}
