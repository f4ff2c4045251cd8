package io.lagdrill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.drill.file.BundledDrills;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

class BundledDrillsIT {
  private static final Set<String> ALWAYS = Set.of("quarterly");

  @TempDir Path dir;

  static Stream<String> others() {
    return BundledDrills.names().stream().filter(name -> !ALWAYS.contains(name));
  }

  @ParameterizedTest
  @FieldSource("ALWAYS")
  void theReferenceDrillPassesAsASmokeRunWithNoEnvironment(String name) throws IOException {
    smoke(name);
  }

  @ParameterizedTest
  @MethodSource("others")
  @Tag("slow")
  void soDoesEveryOther(String name) throws IOException {
    smoke(name);
  }

  private void smoke(String name) throws IOException {
    Path drill = dir.resolve("drill.yaml");
    Lagdrill.run("init", name, "--out", drill).exits(0);
    Lagdrill.run("run", drill, "--smoke", "--out", dir.resolve("run")).exits(0);
    assertThat(Lagdrill.report(dir.resolve("run")).get("groups"))
        .isNotEmpty()
        .allMatch(group -> group.at("/audit/acknowledged").asLong() > 0);
  }
}
