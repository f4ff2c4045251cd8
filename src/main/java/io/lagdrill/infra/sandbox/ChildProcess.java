package io.lagdrill.infra.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.HumanFormat;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A program that lagdrill runs, and may stop and run again.
 *
 * <p>The program has its own session, so the terminal's Ctrl-C does not reach it. A watchdog shell
 * beside it reads signal names from a pipe, and sends each to the session's process group. The pipe
 * closes when lagdrill exits, for whatever reason, and the watchdog then sends the halt signal.
 */
final class ChildProcess {
  /**
   * The watchdog is forked twice, because Postgres would take the exit of an unknown child for a
   * crash.
   */
  private static final String WATCHDOG_SCRIPT =
      """
      last=$1; shift
      exec 3<&0
      ( (trap '' TERM INT QUIT
         while read -r signal <&3; do kill -s "$signal" 0; done
         kill -s "$last" 0) & )
      exec "$@" </dev/null 3<&-
      """;

  private static final Duration READY_TIMEOUT = Duration.ofMinutes(5);
  private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(10);
  private static final Pattern ERROR_LINE =
      Pattern.compile("FATAL|PANIC|SEVERE|(?i:error)|Exception");

  private final String name;
  private final List<String> command;
  private final Path directory;
  private final Path log;
  private final StopSignals signals;
  private @Nullable Process process;
  private long logStartOffset;
  private boolean launchDisabled;

  /** The signal that asks a program to shut down, and the one that ends it at once. */
  record StopSignals(String stop, String halt) {}

  ChildProcess(String name, List<String> command, Path directory, Path log, StopSignals signals) {
    this.name = name;
    this.command = command;
    this.directory = directory;
    this.log = log;
    this.signals = signals;
  }

  /** Starts the program, unless it is running. */
  synchronized void launch() {
    if (launchDisabled) {
      throw new DrillException("the sandbox is closed");
    }
    if (running()) {
      return;
    }
    List<String> line = new ArrayList<>(newSession());
    line.addAll(List.of("/bin/sh", "-c", WATCHDOG_SCRIPT, "sh", signals.halt()));
    line.addAll(command);
    ProcessBuilder builder =
        new ProcessBuilder(line)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    builder.environment().keySet().removeIf(key -> key.matches("PG.*|.*JAVA_(TOOL_)?OPTIONS"));
    // On macOS, Postgres does not start without a locale.
    builder.environment().putIfAbsent("LANG", "C");
    logStartOffset = log.toFile().length();
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new DrillException("could not start " + name, e);
    }
  }

  /** macOS has no setsid program, but it has Perl. */
  private static List<String> newSession() {
    return SystemPrograms.onPath("setsid").isPresent()
        ? List.of("setsid")
        : List.of("perl", "-MPOSIX", "-e", "POSIX::setsid(); exec @ARGV");
  }

  synchronized boolean running() {
    return process != null && process.isAlive();
  }

  /** Waits until this launch has written a line that holds the text. */
  void awaitLog(String text) {
    long deadline = System.nanoTime() + READY_TIMEOUT.toNanos();
    while (!output().contains(text)) {
      if (exitsWithin(Duration.ofMillis(50))) {
        throw failure("did not start");
      }
      if (System.nanoTime() - deadline > 0) {
        throw failure("was not ready after " + HumanFormat.duration(READY_TIMEOUT));
      }
    }
  }

  void awaitSuccess() {
    if (!exitsWithin(READY_TIMEOUT) || requireNonNull(current()).exitValue() != 0) {
      throw failure("failed");
    }
  }

  /** Asks the program to shut down, and halts it if that takes longer than the timeout. */
  void stop(Duration timeout) {
    send(signals.stop());
    if (!exitsWithin(timeout)) {
      send(signals.halt());
      if (!exitsWithin(EXIT_TIMEOUT)) {
        kill();
      }
    }
  }

  /** Sends SIGKILL to the program and all its descendants. */
  void kill() {
    Process target = current();
    if (target != null && target.isAlive()) {
      List<ProcessHandle> descendants = target.descendants().toList();
      target.toHandle().destroyForcibly();
      descendants.forEach(ProcessHandle::destroyForcibly);
      exitsWithin(EXIT_TIMEOUT);
    }
  }

  /** Makes every later launch fail, so that no other thread can restart a server during a close. */
  synchronized void disableLaunch() {
    launchDisabled = true;
  }

  private synchronized @Nullable Process current() {
    return process;
  }

  private synchronized void send(String signal) {
    if (process != null && process.isAlive()) {
      try {
        process.getOutputStream().write((signal + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
      } catch (IOException watchdogGone) {
        process.destroy();
      }
    }
  }

  /** Ignores interrupts, because an interrupted thread must still be able to stop the servers. */
  private boolean exitsWithin(Duration timeout) {
    Process awaited = current();
    return awaited == null
        || awaited
            .onExit()
            .thenApply(exited -> true)
            .completeOnTimeout(false, timeout.toMillis(), MILLISECONDS)
            .join();
  }

  private synchronized String output() {
    try (InputStream in = Files.newInputStream(log)) {
      in.skipNBytes(logStartOffset);
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new DrillException("could not read the log of " + name, e);
    }
  }

  private DrillException failure(String what) {
    List<String> lines = output().lines().filter(line -> !line.isBlank()).toList();
    String cause =
        lines.stream()
            .filter(line -> line.startsWith("Caused by"))
            .reduce((outer, inner) -> inner)
            .or(() -> lines.stream().filter(ERROR_LINE.asPredicate()).findFirst())
            .orElse(lines.isEmpty() ? "it wrote nothing" : lines.getLast());
    return new DrillException(
        "the sandbox's %s %s: %s (see %s)".formatted(name, what, cause.strip(), log));
  }
}
