package io.lagdrill.infra.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.PostgresSpec;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.SecretRedactor;
import java.io.EOFException;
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

/** Opens connections to one database, directly or through a pooler in transaction mode. */
public final class PostgresAccess {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "connectTimeout", "5",
          "loginTimeout", "10",
          "tcpKeepAlive", "true",
          // The driver then sends the application name at start-up. A pooler may lose a later SET.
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

  /** Parses a postgresql:// or jdbc:postgresql:// URL. It does not connect. */
  public static PostgresAccess of(PostgresSpec spec, String url) {
    return new PostgresAccess(spec, PostgresUrl.parse(url));
  }

  /** Returns an unpooled data source, which opens a new connection on each call. */
  public DataSource dataSource(String applicationName) {
    PGSimpleDataSource source =
        new PGSimpleDataSource() {
          @Override
          public Connection getConnection(@Nullable String user, @Nullable String password)
              throws SQLException {
            return adaptToPooler(super.getConnection(user, password));
          }
        };
    try {
      source.setUrl(
          "jdbc:postgresql://" + url.hosts() + "/" + URLEncoder.encode(url.database(), UTF_8));
      for (Map.Entry<String, String> setting : settings.entrySet()) {
        source.setProperty(setting.getKey(), setting.getValue());
      }
    } catch (SQLException | IllegalArgumentException e) {
      throw usageError("postgres.url cannot be used: " + DrillException.rootCause(e));
    }
    source.setApplicationName(applicationName);
    return source;
  }

  /**
   * Turns off named prepared statements behind a pooler, which may run the next transaction on a
   * server connection that never saw them. They stay on otherwise, because they are much faster. A
   * pooler is recognised by the process id that it announces, which is not the backend's.
   */
  private Connection adaptToPooler(Connection connection) throws SQLException {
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

  /** Tries to connect, and throws a one-line usage error within 15 s if that fails. */
  public void check() {
    try {
      connect().close();
    } catch (SQLException e) {
      throw usageError(explain(e));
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
      return "the server's certificate is not trusted; give its CA certificate in sslrootcert";
    }
    if (cause instanceof EOFException || detail.contains("setting up the SSL connection")) {
      return "the server on that port is not Postgres";
    }
    return detail.contains("authentication failed")
        ? "the user name or password was rejected (" + detail + ")"
        : detail;
  }

  private UsageException usageError(String cause) {
    return new UsageException(
        "Postgres at " + address() + ": " + SecretRedactor.redact(cause, secrets));
  }

  /** Returns {@code HOST:PORT/DATABASE}, which contains no secret. */
  public String address() {
    return url.toString();
  }

  /** Returns every configured password, both as typed and decoded. */
  public Set<String> secrets() {
    return Set.copyOf(secrets);
  }
}
