package io.lagdrill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The launcher in a stand-in checkout, where mvn and java are scripts that say how they were run.
 */
class LauncherTest {
  @TempDir Path temp;
  private Path checkout;
  private final Map<String, String> environment = new HashMap<>();

  private record Ran(int exit, long pid, List<String> lines) {}

  @BeforeEach
  void makeCheckout() throws IOException {
    checkout = temp.resolve("my checkout");
    Files.createDirectories(checkout.resolve("src/main"));
    Files.writeString(checkout.resolve("src/main/A.java"), "");
    Files.copy(
        Path.of("lagdrill"), checkout.resolve("lagdrill"), StandardCopyOption.COPY_ATTRIBUTES);
    Files.createSymbolicLink(temp.resolve("link"), Path.of("my checkout/lagdrill"));
    script("mvn", "touch target/lagdrill.jar");
    script("java", "printf '%s\\n' \"pid $$\" \"$@\"");
  }

  private void script(String name, String body) throws IOException {
    Path file = Files.createDirectories(temp.resolve("bin")).resolve(name);
    assertThat(Files.writeString(file, "#!/bin/sh\n" + body + "\n").toFile().setExecutable(true))
        .isTrue();
  }

  private Ran launch(String... args) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(temp.resolve("link").toString()).redirectErrorStream(true);
    builder.command().addAll(List.of(args));
    builder.environment().clear();
    builder.environment().put("PATH", temp.resolve("bin") + ":/usr/bin:/bin");
    builder.environment().putAll(environment);
    Process process = builder.start();
    List<String> lines = process.inputReader(UTF_8).lines().toList();
    return new Ran(process.waitFor(), process.pid(), lines);
  }

  @Test
  void becomesTheJvmWithTheArgumentsAsTheyWereGiven() throws Exception {
    environment.put("LAGDRILL_CLASSPATH", "/opt/a login.jar");
    environment.put("LAGDRILL_JAVA_OPTS", "-Xmx8g -XX:+UseG1GC");
    Ran ran = launch("run", "a b", "*");
    assertThat(ran.lines())
        .contains("pid " + ran.pid(), "-Xmx8g", "-XX:+UseG1GC")
        .doesNotContain("-XX:+UseParallelGC")
        .endsWith(
            checkout.toRealPath() + "/target/lagdrill.jar:/opt/a login.jar",
            "io.lagdrill.cli.Main",
            "run",
            "a b",
            "*");
  }

  @Test
  void buildsOnlyWhenASourceHasChanged() throws Exception {
    assertThat(launch().lines()).contains("Building lagdrill...");
    assertThat(launch().lines()).doesNotContain("Building lagdrill...");
    Files.setLastModifiedTime(
        checkout.resolve("src/main/A.java"), FileTime.from(Instant.now().plusSeconds(5)));
    assertThat(launch().lines()).contains("Building lagdrill...");
  }

  @Test
  void aFailedBuildIsShownAndItsJarIsNeverRun() throws Exception {
    script("mvn", "touch target/lagdrill.jar; echo no such symbol; exit 1");
    for (int attempt = 0; attempt < 2; attempt++) {
      Ran ran = launch();
      assertThat(ran.exit()).isEqualTo(2);
      assertThat(ran.lines()).contains("no such symbol").noneMatch(line -> line.startsWith("pid"));
    }
  }

  @Test
  void aJavaHomeWithoutJavaIsNamed() throws Exception {
    environment.put("JAVA_HOME", "/no/jdk");
    assertThat(launch().lines()).singleElement().asString().contains("no java in /no/jdk");
  }
}
