package io.lagdrill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.testing.TestServers;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** Runs whole commands for tests: in this JVM, or in one of their own to be signalled or killed. */
public final class Lagdrill {
  private static final Duration PATIENCE = Duration.ofMinutes(4);

  private Lagdrill() {}

  /** How a command ended. */
  public record Result(int exit, String out, String err) {
    /** Fails with all of the output unless it ended so. */
    public Result exits(int expected) {
      assertThat(exit).as("exit code of%n%s%n%s", err, out).isEqualTo(expected);
      return this;
    }
  }

  /** A command that is under way. {@code process} is null if it runs in this JVM. */
  public record Running(
      CompletableFuture<Integer> exit, StringWriter out, StringWriter err, Process process)
      implements AutoCloseable {

    /** Waits until its progress has shown a text. */
    public Running awaitOutput(String text) {
      return await("\"" + text + "\"", () -> err.toString().contains(text));
    }

    public Running await(String what, BooleanSupplier condition) {
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      while (!condition.getAsBoolean()) {
        if ((exit.isDone() && !condition.getAsBoolean()) || System.nanoTime() > deadline) {
          throw new AssertionError("never came: " + what + "\n" + err + "\n" + out);
        }
        LockSupport.parkNanos(50_000_000);
      }
      return this;
    }

    /** Sends a signal, by its name without SIG, to a command that was spawned. */
    public Running signal(String name) throws IOException, InterruptedException {
      assertThat(
              new ProcessBuilder("kill", "-" + name, Long.toString(process.pid()))
                  .start()
                  .waitFor())
          .isZero();
      return this;
    }

    public Result finish() {
      await("its end", exit::isDone);
      return new Result(exit.join(), out.toString(), err.toString());
    }

    @Override
    public void close() {
      if (process != null) {
        process.destroyForcibly().onExit().join();
      }
    }
  }

  public static Result run(Object... args) {
    return start(Map.of(), args).finish();
  }

  public static Running start(Object... args) {
    return start(Map.of(), args);
  }

  public static Running start(Map<String, String> environment, Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Terminal terminal =
        new Terminal(
            new PrintWriter(out, true),
            new PrintWriter(err, true),
            new BufferedReader(new StringReader("")),
            environment,
            false);
    String[] words = Arrays.stream(args).map(String::valueOf).toArray(String[]::new);
    return new Running(
        CompletableFuture.supplyAsync(() -> Main.run(terminal, words), Lagdrill::onOwnThread),
        out,
        err,
        null);
  }

  /** In a JVM of its own. Arguments that begin with -X are that JVM's. */
  public static Running spawn(Object... args) throws IOException {
    return spawnUnder(List.of(), args);
  }

  /** The same, started by a program that then becomes it, such as {@code env}. */
  public static Running spawnUnder(List<String> wrapper, Object... args) throws IOException {
    Map<Boolean, List<String>> words =
        Arrays.stream(args)
            .map(String::valueOf)
            .collect(Collectors.partitioningBy(word -> word.startsWith("-X")));
    // A shell that runs tests in the background has them ignore Ctrl-C, and children inherit that.
    List<String> command =
        new ArrayList<>(List.of("perl", "-e", "$SIG{INT} = 'DEFAULT'; exec @ARGV"));
    command.addAll(wrapper);
    command.addAll(
        List.of(
            ProcessHandle.current().info().command().orElseThrow(),
            "-XX:+UseParallelGC",
            "-XX:TieredStopAtLevel=1"));
    command.addAll(words.get(true));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    command.addAll(words.get(false));
    return watch(new ProcessBuilder(command).start());
  }

  /** Any process that runs a command. */
  public static Running watch(Process process) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    CompletableFuture<Void> copied =
        CompletableFuture.allOf(
            copy(process.inputReader(UTF_8), out), copy(process.errorReader(UTF_8), err));
    return new Running(
        process.onExit().thenCombine(copied, (ended, all) -> ended.exitValue()), out, err, process);
  }

  private static CompletableFuture<Void> copy(BufferedReader from, StringWriter to) {
    return CompletableFuture.runAsync(
            () -> from.lines().forEach(line -> to.append(line + "\n")), Lagdrill::onOwnThread)
        .exceptionally(closed -> null);
  }

  private static void onOwnThread(Runnable task) {
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
  }

  /** Writes a drill on the shared servers. {@code yaml} is all of it but its name and addresses. */
  public static Path drill(Path dir, String yaml) throws IOException {
    return drill(dir, TestServers.shared().bootstrap(), TestServers.shared().postgresUrl(), yaml);
  }

  public static Path drill(Path dir, String bootstrap, String postgresUrl, String yaml)
      throws IOException {
    return Files.writeString(
        Files.createTempFile(dir, "drill", ".yaml"),
        "name: test\nkafka:\n  bootstrap: %s\npostgres:\n  url: '%s'\n%s"
            .formatted(bootstrap, postgresUrl, yaml));
  }

  public static JsonNode report(Path run) throws IOException {
    return new ObjectMapper().readTree(run.resolve("report.json").toFile());
  }
}
