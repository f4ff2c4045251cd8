package io.lagdrill.cli;

import io.lagdrill.report.live.LiveView;
import java.util.Map;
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
    Map<String, String> environment = terminal.environment();
    // A JVM cannot tell that standard error alone is redirected, so the launcher says so.
    boolean redraws =
        terminal.interactive()
            && !Boolean.getBoolean("lagdrill.redirected")
            && !"dumb".equals(environment.get("TERM"));
    return new LiveView(
        terminal.err(), redraws, environment.getOrDefault("NO_COLOR", "").isEmpty(), serve);
  }
}
