package io.lagdrill.cli;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of commands that start a drill. */
final class RunOptions {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "The run directory. Default: reports/<name>-<UTC time>.")
  private @Nullable Path out;

  @Option(names = "--keep", description = "Keeps the topics and tables after a pass too.")
  private boolean keep;

  @Option(
      names = {"--yes", "-y"},
      description = "Starts without asking.")
  private boolean yes;

  boolean keep() {
    return keep;
  }

  boolean yes() {
    return yes;
  }

  Path out(String drillName) {
    if (out != null) {
      return out;
    }
    String name = drillName.replaceAll("[^\\p{L}\\p{N}_]+", "-").replaceAll("^-|-$", "");
    String stem =
        name.codePoints().limit(40).mapToObj(Character::toString).collect(joining())
            + "-"
            + STAMP.format(Instant.now());
    return Stream.iterate(1, n -> n + 1)
        .map(n -> Path.of("reports", n == 1 ? stem : stem + "-" + n))
        .filter(path -> !Files.exists(path))
        .findFirst()
        .orElseThrow();
  }
}
