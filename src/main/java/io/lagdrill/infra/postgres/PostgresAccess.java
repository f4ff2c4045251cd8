package io.lagdrill.infra.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.PostgresSpec;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.SecretRedactor;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;

/** How to reach a database, directly or through a pooler in transaction mode. */
public final class PostgresAccess {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "connectTimeout", "5",
          "loginTimeout", "10",
          "tcpKeepAlive", "true",
          // Sends the application name at start-up instead of with a SET, which a pooler may lose.
          "assumeMinServerVersion", "12");

  private final PostgresUrl url;
  private final Map<String, String> settings = new HashMap<>(DEFAULTS);
  private final Set<String> secrets;
  private volatile @Nullable Boolean behindPooler;

  private PostgresAccess(PostgresSpec spec, PostgresUrl url) {
    this.url = url;
    this.secrets = new HashSet<>(url.secrets());
    if (spec.user() != null) {
      settings.put("user", spec.user());
    }
    Secret password = spec.password();
    if (password != null && !password.reveal().isEmpty()) {
      settings.put("password", password.reveal());
      secrets.add(password.reveal());
    }
    settings.putAll(url.settings());
  }

  /** Takes a postgresql:// or jdbc:postgresql:// URL and contacts nothing. */
  public static PostgresAccess of(PostgresSpec spec, String url) {
    return new PostgresAccess(spec, PostgresUrl.parse(url));
  }

  /** Opens a new connection each time. */
  public DataSource dataSource(String applicationName) {
    PGSimpleDataSource source =
        new PGSimpleDataSource() {
          @Override
          public Connection getConnection(@Nullable String user, @Nullable String password)
              throws SQLException {
            return suitedToPooler(super.getConnection(user, password));
          }
        };
    try {
      source.setUrl(
          "jdbc:postgresql://" + url.hosts() + "/" + URLEncoder.encode(url.database(), UTF_8));
      for (Map.Entry<String, String> setting : settings.entrySet()) {
        source.setProperty(setting.getKey(), setting.getValue());
      }
    } catch (SQLException | IllegalArgumentException e) {
      throw refusal("postgres.url cannot be used: " + DrillException.rootCause(e));
    }
    source.setApplicationName(applicationName);
    return source;
  }

  /**
   * Named prepared statements are much quicker, but a pooler may run the next transaction on a
   * server connection that never saw them. It gives itself away by announcing a process id of its
   * own invention.
   */
  private Connection suitedToPooler(Connection connection) throws SQLException {
    try {
      PGConnection driver = connection.unwrap(PGConnection.class);
      Boolean pooled = behindPooler;
      if (pooled == null) {
        try (Statement statement = connection.createStatement();
            ResultSet pid = statement.executeQuery("select pg_backend_pid()")) {
          pooled = !pid.next() || pid.getInt(1) != driver.getBackendPID();
        }
        behindPooler = pooled;
      }
      if (pooled && !settings.containsKey("prepareThreshold")) {
        driver.setPrepareThreshold(0);
      }
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  public Connection connect() throws SQLException {
    return dataSource("lagdrill").getConnection();
  }

  /** Refuses, within 15 s and in one line, a database that cannot be used with these settings. */
  public void check() {
    try {
      connect().close();
    } catch (SQLException e) {
      throw refusal(explain(e));
    }
  }

  private static String explain(SQLException error) {
    String detail = DrillException.rootCause(error).replaceFirst("^(FATAL|ERROR): ", "");
    Throwable cause = error.getCause();
    if (cause instanceof UnknownHostException) {
      return "the host is unknown";
    }
    if (cause instanceof ConnectException) {
      return "cannot connect (" + detail + "); check the host and port";
    }
    if (cause instanceof SocketTimeoutException || detail.contains("timed out")) {
      return "it does not answer; check the port and any firewall";
    }
    if (detail.contains("certification path") || detail.contains("trust anchors")) {
      return "the server's certificate is not trusted; give its authority in sslrootcert";
    }
    if (cause instanceof java.io.EOFException || detail.contains("setting up the SSL connection")) {
      return "what listens on that port is not Postgres";
    }
    return detail.contains("authentication failed")
        ? "the user name or password was rejected (" + detail + ")"
        : detail;
  }

  private UsageException refusal(String cause) {
    return new UsageException(
        "Postgres at " + address() + ": " + SecretRedactor.of(cause, secrets));
  }

  /** {@code HOST:PORT/DATABASE}, fit to be shown. */
  public String address() {
    return url.toString();
  }

  /** Every password given, as typed and decoded. */
  public Set<String> secrets() {
    return Set.copyOf(secrets);
  }
}
