package io.lagdrill.infra.postgres;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs an external group's {@code count} query. The query also runs before the drill, so that the
 * audit can leave out earlier rows.
 */
public final class ExternalRowCount {
  private static final String UNDEFINED_TABLE = "42P01";

  private ExternalRowCount() {}

  /** Returns the count of each group that has a query. A broken query is a usage error. */
  public static Map<String, Long> readBaselines(Drill drill, @Nullable PostgresAccess postgres) {
    Map<String, Long> counts = new LinkedHashMap<>();
    drill
        .groups()
        .forEach((name, group) -> {
          String query = group.external() == null ? null : group.external().count();
          if (query != null) {
            counts.put(name, readBaseline(postgres, name, query));
          }
        });
    return counts;
  }

  private static long readBaseline(@Nullable PostgresAccess postgres, String group, String query) {
    try {
      return read(postgres, query);
    } catch (SQLException | DrillException e) {
      if (e instanceof SQLException sql && UNDEFINED_TABLE.equals(sql.getSQLState())) {
        // An application may create its table with its first message.
        return 0;
      }
      throw new UsageException(
          "groups." + group + ".external.count does not work: " + DrillException.rootCause(e), e);
    }
  }

  public static long read(@Nullable PostgresAccess postgres, String query) throws SQLException {
    if (postgres == null) {
      throw new DrillException("an external group's `count` needs postgres.url");
    }
    try (Connection connection = postgres.connect()) {
      connection.setAutoCommit(false);
      connection.setReadOnly(true);
      try (Statement statement = connection.createStatement();
          ResultSet result = statement.executeQuery(query)) {
        if (!result.next() || result.getObject(1) == null) {
          throw new DrillException("an external group's `count` gave no number");
        }
        return result.getLong(1);
      }
    }
  }
}
