package io.lagdrill.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.error.Failure;
import io.lagdrill.unit.Human;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Runs the team's commands: argument lists, with no shell, whose output goes to the run's log. */
public final class Commands {
  private static final Logger LOG = Logger.getLogger(Commands.class.getName());
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Map<String, String> environment;

  public Commands(Map<String, String> environment) {
    this.environment = environment;
  }

  /** Runs one to its end, and fails unless it exits with 0 within two minutes. */
  public void run(List<String> command) throws IOException, InterruptedException {
    Process process = start(command);
    if (!process.waitFor(PATIENCE.toMillis(), MILLISECONDS)) {
      end(process);
      throw new Failure("`" + command.get(0) + "` did not end within " + Human.duration(PATIENCE));
    }
    if (process.exitValue() != 0) {
      throw new Failure("`" + command.get(0) + "` exited with " + process.exitValue());
    }
  }

  Process start(List<String> command) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    Process process = builder.start();
    process.getOutputStream().close();
    // Through the log, and not straight to its file, so that secrets are taken out.
    Thread relay =
        new Thread(
            () ->
                process
                    .inputReader(UTF_8)
                    .lines()
                    .forEach(line -> LOG.warning(command.get(0) + ": " + line)));
    relay.setUncaughtExceptionHandler((thread, closed) -> LOG.fine("the output ended early"));
    relay.setDaemon(true);
    relay.start();
    return process;
  }

  static void end(Process process) throws InterruptedException {
    List<ProcessHandle> family =
        Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
    family.forEach(ProcessHandle::destroy);
    if (!process.waitFor(5, TimeUnit.SECONDS)) {
      family.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
