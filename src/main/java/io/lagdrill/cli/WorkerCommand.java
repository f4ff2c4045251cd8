package io.lagdrill.cli;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.runtime.fleet.Worker;
import io.lagdrill.workflow.run.ClientLog;
import io.lagdrill.workflow.servers.ServerEnvironment;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Does a share of the load and the drain of a drill with `workers`.",
      "It waits for `run` on the same drill, opens no port, and ends with the drill."
    })
final class WorkerCommand implements Callable<Integer> {
  private final Terminal direct;

  @Mixin private DrillArguments arguments;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "What the report calls it. Default: the host's name.")
  private @Nullable String name;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      description = "How long to wait for a run or a resume. Default: 30m.")
  private String waitFor = "30m";

  @Option(
      names = "--log",
      paramLabel = "FILE",
      description = "Where the client libraries' warnings go. Default: nowhere.")
  private @Nullable Path log;

  WorkerCommand(Terminal terminal) {
    direct = terminal;
  }

  @Override
  public Integer call() throws Exception {
    return BackgroundOutput.run(direct, this::serve);
  }

  private int serve(Terminal terminal) throws Exception {
    Duration wait = OptionParser.parse("--wait", waitFor, Seconds::parse);
    String own = name();
    LoadedDrill loaded = arguments.load(terminal);
    if (loaded.drill().workers() == 0) {
      throw new UsageException(
          "this drill has no `workers`, so `run` does its load and drain itself");
    }
    // A drill with workers never has a sandbox.
    try (ServerEnvironment environment =
            new ServerEnvironment(loaded, Path.of(""), terminal.err()::println);
        ShutdownHandler signals = new ShutdownHandler(terminal);
        ClientLog _ = log == null ? null : new ClientLog(log, environment::redact)) {
      try {
        new Worker(
                own,
                loaded.drill(),
                environment.servers(),
                environment.control(),
                terminal.err()::println,
                () -> signals.received().isPresent())
            .serve(wait);
      } catch (KafkaException e) {
        throw new DrillException(environment.redact(DrillException.rootCause(e)));
      } catch (DrillException e) {
        throw new DrillException(environment.redact(String.valueOf(e.getMessage())));
      }
      return signals.exitCode().orElse(ExitCode.PASS.code);
    }
  }

  private String name() {
    if (name == null) {
      try {
        return InetAddress.getLocalHost().getHostName().split("\\.", -1)[0];
      } catch (UnknownHostException e) {
        return "worker";
      }
    }
    if (!name.matches("[A-Za-z0-9._-]{1,63}")) {
      throw new UsageException("--name takes up to 63 of the characters A-Z a-z 0-9 . _ -");
    }
    return name;
  }
}
