package io.lagdrill.cli;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;

/** The terminal of a command that puts load on servers: a full pipe or Ctrl-S holds nothing up. */
final class BackgroundOutput implements AutoCloseable {
  private static final Duration MOMENT = Duration.ofSeconds(1);
  private static final Duration AS_LONG_AS_IT_TAKES = Duration.ofDays(365);

  private final BackgroundWriter out;
  private final BackgroundWriter err;
  private final Terminal terminal;
  private Duration patience = AS_LONG_AS_IT_TAKES;

  BackgroundOutput(Terminal direct) {
    BackgroundWriter progress = new BackgroundWriter(direct.err(), () -> {});
    err = progress;
    // Both streams usually share one screen, where results belong after the progress.
    out = new BackgroundWriter(direct.out(), () -> progress.awaitWritten(MOMENT.dividedBy(4)));
    terminal =
        new Terminal(
            new PrintWriter(out),
            new PrintWriter(err),
            direct.in(),
            direct.environment(),
            direct.interactive());
  }

  Terminal terminal() {
    return terminal;
  }

  /** Passes an exit code on. A command that was told to stop does not stay for a reader. */
  int ending(int exitCode) {
    if (exitCode == ExitCode.ABORTED.code || exitCode > ShutdownSignals.EXIT_BASE) {
      patience = MOMENT;
    }
    return exitCode;
  }

  @Override
  public void close() {
    for (BackgroundWriter writer : List.of(out, err)) {
      writer.awaitWritten(patience);
      writer.close();
    }
  }
}
