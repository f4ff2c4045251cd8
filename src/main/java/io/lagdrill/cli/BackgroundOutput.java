package io.lagdrill.cli;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;

/**
 * Gives a command that puts load on servers a terminal that never blocks, so that a full pipe or
 * Ctrl-S cannot hold up the drill.
 */
final class BackgroundOutput implements AutoCloseable {
  private static final Duration SHORT_WAIT = Duration.ofSeconds(1);
  private static final Duration NO_TIMEOUT = Duration.ofDays(365);

  private final BackgroundWriter out;
  private final BackgroundWriter err;
  private final Terminal terminal;
  private Duration closeTimeout = NO_TIMEOUT;

  /** The work of a command, which returns its exit code. */
  interface Command {
    int run(Terminal terminal) throws Exception;
  }

  /** Runs a command with such a terminal. If it was told to stop, it does not wait for a reader. */
  static int run(Terminal direct, Command command) throws Exception {
    try (BackgroundOutput output = new BackgroundOutput(direct)) {
      int exitCode = command.run(output.terminal);
      if (exitCode == ExitCode.ABORTED.code || exitCode > ShutdownHandler.EXIT_BASE) {
        output.closeTimeout = SHORT_WAIT;
      }
      return exitCode;
    }
  }

  private BackgroundOutput(Terminal direct) {
    BackgroundWriter progress = new BackgroundWriter(direct.err(), () -> {});
    err = progress;
    // Both streams usually share one screen, where results belong after the progress.
    out = new BackgroundWriter(direct.out(), () -> progress.awaitWritten(SHORT_WAIT.dividedBy(4)));
    terminal =
        new Terminal(
            new PrintWriter(out),
            new PrintWriter(err),
            direct.in(),
            direct.environment(),
            direct.interactive());
  }

  @Override
  public void close() {
    for (BackgroundWriter writer : List.of(out, err)) {
      writer.awaitWritten(closeTimeout);
      writer.close();
    }
  }
}
