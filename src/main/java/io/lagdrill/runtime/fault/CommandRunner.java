package io.lagdrill.runtime.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.HumanFormat;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Runs the user's commands as argument lists, with no shell, and logs their output. */
public final class CommandRunner {
  private static final Logger LOG = Logger.getLogger(CommandRunner.class.getName());
  private static final Duration COMMAND_TIMEOUT = Duration.ofMinutes(2);
  private static final Duration TERMINATION_GRACE = Duration.ofSeconds(5);

  private final Map<String, String> environment;

  private final File directory;

  /** Commands run in {@code directory}, or in the working directory if that no longer exists. */
  public CommandRunner(Map<String, String> environment, String directory) {
    this.directory = new File(directory);
    this.environment = environment;
  }

  /** Returns a runner whose commands have one more variable in their environment. */
  CommandRunner with(String variable, String value) {
    Map<String, String> more = new HashMap<>(environment);
    more.put(variable, value);
    return new CommandRunner(more, directory.getPath());
  }

  /** Runs a command and waits for it. Throws unless it exits with 0 within two minutes. */
  public void run(List<String> command) throws IOException, InterruptedException {
    Process process = start(command);
    try {
      if (!process.waitFor(COMMAND_TIMEOUT.toMillis(), MILLISECONDS)) {
        throw new DrillException(
            "`"
                + command.getFirst()
                + "` did not end within "
                + HumanFormat.duration(COMMAND_TIMEOUT));
      }
    } finally {
      if (process.isAlive()) {
        terminate(process.toHandle());
      }
    }
    if (process.exitValue() != 0) {
      throw new DrillException("`" + command.getFirst() + "` exited with " + process.exitValue());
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
          "`" + command.getFirst() + "` cannot be run: " + DrillException.rootCause(e));
    }
    process.getOutputStream().close();
    // The output goes through the logger, and not straight to the file, so secrets are redacted.
    Thread relay =
        new Thread(() ->
            process
                .inputReader(UTF_8)
                .lines()
                .forEach(line -> LOG.warning(command.getFirst() + ": " + line)));
    relay.setUncaughtExceptionHandler((thread, closed) -> LOG.fine("the output ended early"));
    relay.setDaemon(true);
    relay.start();
    return process;
  }

  /** Sends SIGTERM to a process and its descendants, and SIGKILL to those still alive after 5 s. */
  static void terminate(ProcessHandle process) {
    List<ProcessHandle> processTree =
        Stream.concat(Stream.of(process), process.descendants()).toList();
    processTree.forEach(ProcessHandle::destroy);
    long deadline = System.nanoTime() + TERMINATION_GRACE.toNanos();
    while (processTree.stream().anyMatch(ProcessHandle::isAlive) && System.nanoTime() < deadline) {
      LockSupport.parkNanos(20_000_000);
    }
    processTree.forEach(ProcessHandle::destroyForcibly);
  }
}
