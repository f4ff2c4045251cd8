package io.lagdrill.drill.file;

import static org.junit.jupiter.api.Assertions.assertThrows;

import io.lagdrill.core.error.UsageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Builds and loads drill files for the tests of this package. */
final class TestDrills {
  static final String SMALLEST =
      """
      name: smallest
      workload:
        rate: 10k/s
        sizes: 1KB
        topics:
          orders: {partitions: 6}
      groups:
        billing: {consumers: 3}
      phases:
        - backlog: {until: 100k}
        - recovery: {budget: 1m}
      """;
  static final Map<String, String> SERVERS =
      Map.of("KAFKA_BOOTSTRAP", "kafka:9092", "POSTGRES_URL", "postgresql://drill:hunter2@db/app");

  private TestDrills() {}

  static LoadedDrill load(Path dir, String yaml, Map<String, String> environment, String... set) {
    return DrillLoader.load(
        write(dir.resolve("given.yaml"), yaml),
        new DrillOverrides(List.of(set), 1, false),
        environment);
  }

  static Path write(Path file, String text) {
    try {
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String refusal(String yaml) {
    return assertThrows(UsageException.class, () -> DrillLoader.parse(yaml)).getMessage();
  }
}
