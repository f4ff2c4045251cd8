package io.lagdrill.testing;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

/**
 * What a managed service gives: a database of the shared server without pg_stat_statements, and a
 * user who may only CREATE in it.
 */
public final class RestrictedDatabase implements AutoCloseable {
  public static final String PASSWORD = "p@ss/w 7719";
  public static final String PASSWORD_IN_URL = "p%40ss%2Fw%207719";

  public final String name = "tenant_" + UUID.randomUUID().toString().substring(0, 8);

  private final URI server = URI.create(TestServers.shared().postgresUrl());

  public RestrictedDatabase() throws SQLException {
    asSuperuser(
        "create database " + name,
        "create user " + name + " password '" + PASSWORD + "'",
        "grant create on database " + name + " to " + name);
  }

  public String url() {
    return url(server.getHost(), server.getPort());
  }

  public String url(String host, int port) {
    return "postgresql://%s:%s@%s:%d/%s".formatted(name, PASSWORD_IN_URL, host, port, name);
  }

  /** PgBouncer in transaction mode, with few server connections and TLS required of clients. */
  public Daemon pgBouncer(Path dir, int port, Certificate certificate) throws IOException {
    String program = Daemon.program("pgbouncer");
    // It does not run as root, and nobody must be able to read its files.
    Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxr-xr-x"));
    Files.writeString(dir.resolve("users.txt"), "\"" + name + "\" \"" + PASSWORD + "\"\n");
    Files.writeString(
        dir.resolve("pgbouncer.ini"),
        """
        [databases]
        %s = host=%s port=%d
        [pgbouncer]
        %s
        listen_addr = 127.0.0.1
        listen_port = %d
        unix_socket_dir =
        auth_type = scram-sha-256
        auth_file = users.txt
        pool_mode = transaction
        default_pool_size = 3
        server_round_robin = 1
        client_tls_sslmode = require
        client_tls_cert_file = %s
        client_tls_key_file = %s
        """
            .formatted(
                name,
                server.getHost(),
                server.getPort(),
                System.getProperty("user.name").equals("root") ? "user = nobody" : "",
                port,
                certificate.pem(),
                certificate.keyPem()));
    return Daemon.start(dir, port, program, "pgbouncer.ini");
  }

  private static void asSuperuser(String... statements) throws SQLException {
    try (Connection connection = TestServers.shared().servers().postgres().connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  @Override
  public void close() throws SQLException {
    asSuperuser("drop database " + name + " with (force)", "drop user " + name);
  }
}
