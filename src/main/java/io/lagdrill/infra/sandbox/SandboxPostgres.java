package io.lagdrill.infra.sandbox;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.SandboxSpec;
import io.lagdrill.infra.postgres.PgStatStatements;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * The sandbox's PostgreSQL server. It is durable, listens on loopback and has a random password.
 */
final class SandboxPostgres {
  private static final String USER = "lagdrill";
  private static final int NOBODY = 65534;
  private static final ChildProcess.StopSignals SIGNALS =
      new ChildProcess.StopSignals("INT", "QUIT");
  private static final Duration PREVIOUS_SERVER_TIMEOUT = Duration.ofSeconds(15);

  private static final List<String> SETTINGS =
      List.of(
          "listen_addresses=" + Sandbox.HOST,
          "unix_socket_directories=",
          "lc_messages=C",
          "max_connections=300",
          "shared_preload_libraries=pg_stat_statements",
          "wal_buffers=64MB",
          "min_wal_size=256MB",
          "max_wal_size=2GB",

          // A container's /dev/shm is 64MB, and what a killed server left there would stay.
          "dynamic_shared_memory_type=mmap");

  /**
   * Postgres refuses to run as root. Under root it runs as nobody, with the one capability that
   * lets it through private directories. Where that is impossible, it runs in a user namespace, in
   * which it does not appear to be root.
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
  private final List<String> nonRootPrefix = nonRootPrefix();
  private final ChildProcess server;

  /** Creates the data directory if there is none. */
  SandboxPostgres(SandboxDirectory sandboxDirectory, SandboxSpec spec) {
    this.sandboxDirectory = sandboxDirectory;
    data = sandboxDirectory.resolve("postgres");
    port = sandboxDirectory.port("postgres");
    password =
        sandboxDirectory.getOrCreate(
            "password", () -> UUID.randomUUID().toString().replace("-", ""));
    try {
      boolean hasData = Files.exists(data);
      OptionalInt major =
          hasData
              ? OptionalInt.of(
                  Integer.parseInt(Files.readString(data.resolve("PG_VERSION")).strip()))
              : OptionalInt.empty();
      Path bin =
          PostgresBinaries.choose(
              spec.postgres(), major, sandboxDirectory.resolve("postgres-programs"));
      if (!hasData) {
        initialise(bin);
      }
      List<String> arguments =
          new ArrayList<>(List.of("-D", data.toString(), "-p", Integer.toString(port)));
      SETTINGS.forEach(setting -> arguments.add("--" + setting));
      arguments.add("--shared_buffers=" + spec.sharedBuffers().value() / Bytes.KB + "kB");
      arguments.add("--checkpoint_timeout=" + spec.checkpointTimeout().toSeconds());
      server = child(bin.resolve("postgres"), arguments);
    } catch (IOException e) {
      throw new DrillException("could not prepare the sandbox's Postgres in " + data, e);
    }
  }

  private static List<String> nonRootPrefix() {
    if (!SystemPrograms.outputOf(List.of("id", "-u")).orElse("").equals("0")) {
      return List.of();
    }
    return Stream.of(AS_NOBODY, IN_NAMESPACE)
        .filter(prefix ->
            SystemPrograms.outputOf(Stream.concat(prefix.stream(), Stream.of("true")).toList())
                .isPresent())
        .findFirst()
        .orElseThrow(() ->
            new UsageException(
                "Postgres does not run as root, and neither setpriv nor unshare works here;"
                    + " run lagdrill as another user, or install util-linux"));
  }

  private ChildProcess child(Path program, List<String> arguments) {
    List<String> command = new ArrayList<>(nonRootPrefix);
    command.add(program.toString());
    command.addAll(arguments);
    return new ChildProcess(
        "Postgres",
        command,
        sandboxDirectory.resolve(""),
        sandboxDirectory.resolve("postgres.log"),
        SIGNALS);
  }

  /**
   * Runs initdb in a staging directory, so that a killed start leaves no partial data directory.
   */
  private void initialise(Path bin) throws IOException {
    Path staging = sandboxDirectory.resolve("postgres.new");
    Path passwordFile = sandboxDirectory.resolve("postgres.password");
    SandboxDirectory.deleteTree(staging);
    sandboxDirectory.write(passwordFile, password + "\n");
    ChildProcess initdb =
        child(
            bin.resolve("initdb"),
            List.of(
                "--pgdata=" + staging,
                "--username=" + USER,
                "--pwfile=" + passwordFile,
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--no-sync"));
    initdb.launch();
    initdb.awaitSuccess();
    Files.delete(passwordFile);
    Files.move(staging, data);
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
        awaitPreviousServerExit();
      }
      server.launch();
      server.awaitLog("ready to accept connections");
      PgStatStatements.createExtension(Sandbox.HOST + ":" + port, USER, password);
    } catch (IOException | SQLException e) {
      throw new DrillException("could not start the sandbox's Postgres", e);
    }
  }

  /**
   * Waits for the server of a lagdrill that was just killed to exit, and then deletes its pid file.
   * If the pid now belongs to another program, the file would block every start.
   */
  private void awaitPreviousServerExit() throws IOException {
    Path pidFile = data.resolve("postmaster.pid");
    long deadline = System.nanoTime() + PREVIOUS_SERVER_TIMEOUT.toNanos();
    while (pidFileNamesLiveServer(pidFile)) {
      if (System.nanoTime() - deadline > 0) {
        throw new UsageException("another Postgres is running on " + data + "; stop it first");
      }
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
    Files.deleteIfExists(pidFile);
  }

  private static boolean pidFileNamesLiveServer(Path pidFile) throws IOException {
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
