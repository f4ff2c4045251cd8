package io.lagdrill.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The wall: four psql copy the same rows from files, with no Kafka. */
final class Psql implements AutoCloseable {
  private static final int CLIENTS = 4;
  private final BenchmarkServers bench;

  Psql(BenchmarkServers bench, String table) throws Exception {
    this.bench = bench;
    for (int client = 0; client < CLIENTS; client++) {
      BenchmarkServers.finish(
          psql(
              "(SELECT * FROM %s WHERE partition %% %d = %d) TO".formatted(table, CLIENTS, client),
              client));
    }
  }

  private Process psql(String direction, int client) throws IOException {
    return BenchmarkServers.start(
        Map.of(),
        "psql",
        "-X",
        bench.postgresUrl,
        "-c",
        "\\copy %s '%s' (FORMAT binary)".formatted(direction, file(client)));
  }

  private static Path file(int client) {
    return BenchmarkServers.DIR.resolve("rows-" + client);
  }

  Speed copy(long messages) throws Exception {
    String table = bench.freshTable(false);
    bench.settle();
    for (int client = 0; client < CLIENTS; client++) {
      BenchmarkServers.cache(file(client));
    }
    List<Process> clients = new ArrayList<>();
    for (int client = 0; client < CLIENTS; client++) {
      clients.add(psql(table + " FROM", client));
    }
    Speed speed = Speed.of(messages, clients, () -> bench.size(table));
    assertThat(bench.number("SELECT count(*) FROM " + table)).isEqualTo(messages);
    bench.execute("DROP TABLE " + table);
    return speed;
  }

  @Override
  public void close() throws IOException {
    for (int client = 0; client < CLIENTS; client++) {
      Files.delete(file(client));
    }
  }
}
