package io.lagdrill.runtime.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.HumanFormat;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Runs the team's commands: argument lists, with no shell, whose output goes to the run's log. */
public final class CommandRunner {
  private static final Logger LOG = Logger.getLogger(CommandRunner.class.getName());
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration LAST_WORDS = Duration.ofSeconds(5);

  private final Map<String, String> environment;

  private final File directory;

  /** They run in {@code directory} or, once that is gone, in this process's own. */
  public CommandRunner(Map<String, String> environment, String directory) {
    this.directory = new File(directory);
    this.environment = environment;
  }

  /** Runs one to its end, and fails unless it exits with 0 within two minutes. */
  public void run(List<String> command) throws IOException, InterruptedException {
    Process process = start(command);
    if (!process.waitFor(PATIENCE.toMillis(), MILLISECONDS)) {
      end(process.toHandle());
      throw new DrillException(
          "`" + command.get(0) + "` did not end within " + HumanFormat.duration(PATIENCE));
    }
    if (process.exitValue() != 0) {
      throw new DrillException("`" + command.get(0) + "` exited with " + process.exitValue());
    }
  }

  Process start(List<String> command) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    builder.directory(directory.isDirectory() ? directory : null);
    Process process;
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new DrillException(
          "`" + command.get(0) + "` cannot be run: " + DrillException.rootCause(e));
    }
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

  /** Asks a process and all that it started to end, and kills those that have not within 5 s. */
  static void end(ProcessHandle process) {
    List<ProcessHandle> family = Stream.concat(Stream.of(process), process.descendants()).toList();
    family.forEach(ProcessHandle::destroy);
    long deadline = System.nanoTime() + LAST_WORDS.toNanos();
    while (family.stream().anyMatch(ProcessHandle::isAlive) && System.nanoTime() < deadline) {
      LockSupport.parkNanos(20_000_000);
    }
    family.forEach(ProcessHandle::destroyForcibly);
  }
}
