package io.lagdrill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Runs the machine's programs for tests. */
public final class TestPrograms {
  private TestPrograms() {}

  /** A command made of its first words and some more, with both of its outputs in one. */
  public static ProcessBuilder builder(List<String> first, Object... more) {
    return new ProcessBuilder(
            Stream.concat(first.stream(), Stream.of(more).map(String::valueOf)).toList())
        .redirectErrorStream(true);
  }

  /** Gives its output, and fails with it unless it succeeds. */
  public static String run(List<String> first, Object... more) throws IOException {
    Process process = builder(first, more).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue())
        .as("%s %s: %s", first.isEmpty() ? "" : first.get(0), List.of(more), output)
        .isZero();
    return output;
  }
}
