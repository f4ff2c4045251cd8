package io.lagdrill.cli;

import io.lagdrill.core.ShellQuoting;
import io.lagdrill.drill.SandboxSpec;
import io.lagdrill.infra.sandbox.Sandbox;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sandbox",
    description = {
      "Runs Kafka and Postgres on this machine until stopped.",
      "Once they answer, D/env holds KAFKA_BOOTSTRAP and POSTGRES_URL. The data stays in D for the"
          + " next start."
    })
final class SandboxCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Option(
      names = "--dir",
      required = true,
      paramLabel = "D",
      description = "Where the data is kept.")
  private Path dir;

  @Option(
      names = "--brokers",
      paramLabel = "N",
      description = "Kafka brokers. Default: 1, or as many as D has.")
  private @Nullable Integer brokers;

  @Option(
      names = "--bundled-postgres",
      description = "Runs the jar's PostgreSQL even if the machine has its own.")
  private boolean bundled;

  SandboxCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    SandboxSpec spec =
        new SandboxSpec(
            brokers != null ? brokers : Sandbox.brokersIn(dir).orElse(1),
            bundled ? SandboxSpec.Programs.BUNDLED : SandboxSpec.Programs.AUTO);
    terminal.err().println("Starting Kafka and Postgres in " + dir);
    try (Sandbox sandbox = Sandbox.start(dir, spec, true, true)) {
      Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
      Path env = sandbox.publishAddresses().toAbsolutePath().normalize();
      terminal.out().println("Kafka is at " + sandbox.bootstrap() + ". For both addresses:");
      terminal
          .out()
          .println("  set -a; . " + ShellQuoting.alwaysQuote(env.toString()) + "; set +a");
      terminal.err().println("Ctrl-C stops the servers.");
      new CountDownLatch(1).await();
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
    return ExitCode.PASS.code;
  }
}
