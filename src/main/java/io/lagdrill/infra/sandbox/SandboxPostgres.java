package io.lagdrill.infra.sandbox;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.SandboxSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** The sandbox's PostgreSQL: durable, on loopback, behind a password of its own. */
final class SandboxPostgres {
  private static final String USER = "lagdrill";
  private static final int NOBODY = 65534;
  private static final ChildProcess.StopSignals SIGNALS =
      new ChildProcess.StopSignals("INT", "QUIT");
  private static final Duration PREDECESSOR_TIMEOUT = Duration.ofSeconds(15);
  private static final List<String> SETTINGS =
      List.of(
          "listen_addresses=" + Sandbox.HOST,
          "unix_socket_directories=",
          "lc_messages=C",
          "max_connections=300",
          "shared_buffers=512MB",
          "shared_preload_libraries=pg_stat_statements",
          "wal_buffers=64MB",
          "min_wal_size=256MB",
          "max_wal_size=2GB",
          "checkpoint_timeout=15min",
          // A container's /dev/shm is 64MB, and what a killed server left there would stay.
          "dynamic_shared_memory_type=mmap");

  /**
   * Postgres refuses to run as root. It runs as nobody with the one capability that lets it through
   * private directories; where no such user can be had, in a user namespace that only looks so.
   */
  private static final List<String> AS_NOBODY =
      List.of(
          "setpriv",
          "--reuid=" + NOBODY,
          "--regid=" + NOBODY,
          "--clear-groups",
          "--securebits=+no_setuid_fixup",
          "--inh-caps=-all,+dac_override",
          "--ambient-caps=+dac_override");

  private static final List<String> IN_NAMESPACE = List.of("unshare", "-U");

  private final SandboxDirectory sandboxDirectory;
  private final Path data;
  private final int port;
  private final String password;
  private final List<String> asUser = asUser();
  private final ChildProcess server;

  /** Makes the data directory if there is none. */
  SandboxPostgres(SandboxDirectory sandboxDirectory, SandboxSpec.Programs programs) {
    this.sandboxDirectory = sandboxDirectory;
    data = sandboxDirectory.resolve("postgres");
    port = sandboxDirectory.port("postgres");
    password =
        sandboxDirectory.remember("password", () -> UUID.randomUUID().toString().replace("-", ""));
    try {
      boolean made = Files.exists(data);
      OptionalInt major =
          made
              ? OptionalInt.of(
                  Integer.parseInt(Files.readString(data.resolve("PG_VERSION")).strip()))
              : OptionalInt.empty();
      Path bin =
          PostgresBinaries.choose(programs, major, sandboxDirectory.resolve("postgres-programs"));
      if (!made) {
        initialise(bin);
      }
      List<String> arguments =
          new ArrayList<>(List.of("-D", data.toString(), "-p", Integer.toString(port)));
      SETTINGS.forEach(setting -> arguments.add("--" + setting));
      server = child(bin.resolve("postgres"), arguments);
    } catch (IOException e) {
      throw new DrillException("could not prepare the sandbox's Postgres in " + data, e);
    }
  }

  private static List<String> asUser() {
    if (!SystemPrograms.ask(List.of("id", "-u")).orElse("").equals("0")) {
      return List.of();
    }
    return Stream.of(AS_NOBODY, IN_NAMESPACE)
        .filter(
            way ->
                SystemPrograms.ask(Stream.concat(way.stream(), Stream.of("true")).toList())
                    .isPresent())
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "Postgres does not run as root, and neither setpriv nor unshare works here;"
                        + " run lagdrill as another user, or install util-linux"));
  }

  private ChildProcess child(Path program, List<String> arguments) {
    List<String> command = new ArrayList<>(asUser);
    command.add(program.toString());
    command.addAll(arguments);
    return new ChildProcess(
        "Postgres",
        command,
        sandboxDirectory.resolve(""),
        sandboxDirectory.resolve("postgres.log"),
        SIGNALS);
  }

  /** Under another name until it is whole, so that a start that was killed leaves no half. */
  private void initialise(Path bin) throws IOException {
    Path draft = sandboxDirectory.resolve("postgres.new");
    Path passwordFile = sandboxDirectory.resolve("postgres.password");
    SandboxDirectory.deleteTree(draft);
    sandboxDirectory.write(passwordFile, password + "\n");
    ChildProcess initdb =
        child(
            bin.resolve("initdb"),
            List.of(
                "--pgdata=" + draft,
                "--username=" + USER,
                "--pwfile=" + passwordFile,
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--no-sync"));
    initdb.launch();
    initdb.awaitSuccess();
    Files.delete(passwordFile);
    Files.move(draft, data);
  }

  ChildProcess server() {
    return server;
  }

  String url() {
    return "postgresql://" + USER + ":" + password + "@" + Sandbox.HOST + ":" + port + "/postgres";
  }

  void start() {
    try {
      if (!server.running()) {
        outlastPredecessor();
      }
      server.launch();
      server.awaitLog("ready to accept connections");
      try (Connection connection =
              DriverManager.getConnection(
                  "jdbc:postgresql://" + Sandbox.HOST + ":" + port + "/postgres?loginTimeout=30",
                  USER,
                  password);
          Statement statement = connection.createStatement()) {
        statement.execute("create extension if not exists pg_stat_statements");
      }
    } catch (IOException | SQLException e) {
      throw new DrillException("could not start the sandbox's Postgres", e);
    }
  }

  /**
   * The server of a lagdrill that was just killed may still be on its way out. If the recorded
   * process is no Postgres at all, its id has been reused and the file would block every start.
   */
  private void outlastPredecessor() throws IOException {
    Path pidFile = data.resolve("postmaster.pid");
    long deadline = System.nanoTime() + PREDECESSOR_TIMEOUT.toNanos();
    while (namesLiveServer(pidFile)) {
      if (System.nanoTime() - deadline > 0) {
        throw new UsageException("another Postgres is running on " + data + "; stop it first");
      }
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
    Files.deleteIfExists(pidFile);
  }

  private static boolean namesLiveServer(Path pidFile) throws IOException {
    try {
      return Files.readString(pidFile, java.nio.charset.StandardCharsets.ISO_8859_1)
          .lines()
          .limit(1)
          .filter(line -> line.matches("\\d+"))
          .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
          .anyMatch(process -> process.info().commandLine().orElse("").contains("postgres"));
    } catch (NoSuchFileException gone) {
      return false;
    }
  }
}
