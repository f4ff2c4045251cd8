package io.lagdrill.cli;

import io.lagdrill.error.Refusal;
import io.lagdrill.live.LiveView;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of commands that show a run as it goes. */
final class LiveOptions {
  @Option(
      names = "--serve",
      paramLabel = "[HOST:]PORT",
      description = "Serves the report, live and read-only, and /metrics. Loopback by default.")
  private @Nullable String serve;

  LiveView open(Terminal terminal) {
    if (serve != null) {
      throw new Refusal("--serve does not act yet");
    }
    return new LiveView(terminal.err());
  }
}
