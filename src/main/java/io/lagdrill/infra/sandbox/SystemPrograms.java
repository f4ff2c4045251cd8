package io.lagdrill.infra.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds and runs programs that are installed on this machine. */
final class SystemPrograms {
  private SystemPrograms() {}

  static Optional<Path> onPath(String name) {
    return Arrays.stream(requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator))
        .map(directory -> Path.of(directory, name).toAbsolutePath())
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** Runs a command and returns its output, or empty if it cannot be run or fails. */
  static Optional<String> outputOf(List<String> command) {
    try {
      Process process =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return process.onExit().join().exitValue() == 0
          ? Optional.of(output.strip())
          : Optional.empty();
    } catch (IOException missing) {
      return Optional.empty();
    }
  }
}
