package io.lagdrill.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.testing.Eventually;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The servers that every side of a contest uses: a sandbox, started as a user would. */
final class BenchmarkServers implements AutoCloseable {
  static final int PARTITIONS = 24;
  static final Path DIR = Path.of("target", "benchmark").toAbsolutePath();
  private static final File LOG = new File("target/benchmark.log");

  final String bootstrap;
  final String postgresUrl;
  final double startSeconds;
  final Admin admin;
  private final Process sandbox;
  private final Connection connection;

  BenchmarkServers() throws Exception {
    delete(DIR);
    long start = System.nanoTime();
    sandbox = start(Map.of(), "./lagdrill", "sandbox", "--dir", DIR.resolve("sandbox").toString());
    Path env = DIR.resolve("sandbox/env");
    Eventually.holds(() -> assertThat(env).exists());
    startSeconds = (System.nanoTime() - start) / 1e9;
    Properties addresses = new Properties();
    addresses.load(new StringReader(Files.readString(env)));
    bootstrap = addresses.getProperty("KAFKA_BOOTSTRAP");
    postgresUrl = addresses.getProperty("POSTGRES_URL");
    admin = Admin.create(Map.of("bootstrap.servers", bootstrap));
    connection = DriverManager.getConnection(jdbcUrl());
  }

  String jdbcUrl() {
    return postgresUrl.replaceFirst(
        "postgresql://(.*):(.*)@(.*)", "jdbc:postgresql://$3?user=$1&password=$2");
  }

  static Process start(Map<String, String> environment, String... command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(LOG));
    builder.environment().putAll(environment);
    Process process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    return process;
  }

  /** With the collector and the memory settings that the launcher gives lagdrill. */
  static Process java(String classpath, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                ProcessHandle.current().info().command().orElseThrow(),
                "-XX:+UseParallelGC",
                "-XX:InitialRAMPercentage=6",
                "-XX:GCTimeRatio=9",
                "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:+UseTransparentHugePages",
                "-cp",
                classpath));
    command.addAll(List.of(arguments));
    return start(Map.of(), command.toArray(String[]::new));
  }

  static void finish(Process process) throws InterruptedException {
    assertThat(process.waitFor()).as("exit code; see %s", LOG).isZero();
  }

  static void delete(Path dir) throws IOException, InterruptedException {
    finish(start(Map.of(), "rm", "-rf", dir.toString()));
  }

  /** So that no side pays for what the one before it wrote. */
  void settle() throws Exception {
    execute("CHECKPOINT");
    finish(start(Map.of(), "sync"));
  }

  /** As {@link #settle()}, and then reads a topic's logs, so that each side finds them cached. */
  void settle(String topic) throws Exception {
    settle();
    for (int partition = 0; partition < PARTITIONS; partition++) {
      Path log = DIR.resolve("sandbox/servers/broker-1/data/" + topic + "-" + partition);
      try (DirectoryStream<Path> segments = Files.newDirectoryStream(log, "*.log")) {
        for (Path segment : segments) {
          cache(segment);
        }
      }
    }
  }

  static void cache(Path file) throws IOException {
    Files.copy(file, OutputStream.nullOutputStream());
  }

  /** The sink's own table. Columns that only lagdrill's header can fill have a default. */
  String freshTable(boolean keyed) throws IOException, SQLException {
    execute("DROP TABLE IF EXISTS peer");
    execute(Files.readString(Path.of("sql/table.sql")).replace(":table", "peer"));
    if (keyed) {
      execute(Files.readString(Path.of("sql/key.sql")).replace(":table", "peer"));
    }
    for (String column : List.of("sequence", "ordinal", "producer", "checksum", "topic")) {
      execute("ALTER TABLE peer ALTER " + column + " SET DEFAULT 0");
    }
    return "peer";
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  long number(String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getLong(1);
    }
  }

  /** Without the free-space map, which a vacuum may grow later. */
  long size(String table) throws SQLException {
    return number(
        "SELECT coalesce(sum(pg_relation_size(oid) + coalesce(pg_relation_size(reltoastrelid), 0)), 0) FROM pg_class WHERE oid = to_regclass('%s')"
            .formatted(table));
  }

  long committed(String group) throws Exception {
    return admin
        .listConsumerGroupOffsets(group)
        .partitionsToOffsetAndMetadata()
        .get()
        .values()
        .stream()
        .mapToLong(OffsetAndMetadata::offset)
        .sum();
  }

  long messages(String topic) throws Exception {
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    for (int partition = 0; partition < PARTITIONS; partition++) {
      ends.put(new TopicPartition(topic, partition), OffsetSpec.latest());
    }
    return admin.listOffsets(ends).all().get().values().stream()
        .mapToLong(end -> end.offset())
        .sum();
  }

  @Override
  public void close() throws IOException, SQLException, InterruptedException {
    admin.close();
    connection.close();
    sandbox.destroy();
    sandbox.waitFor();
    delete(DIR);
  }
}
