package io.lagdrill.cli;

import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.fleet.Worker;
import io.lagdrill.run.ClientLog;
import io.lagdrill.run.Site;
import io.lagdrill.unit.Seconds;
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
  private String patience = "30m";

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
    try (BackgroundOutput output = new BackgroundOutput(direct)) {
      return output.ending(serve(output.terminal()));
    }
  }

  private int serve(Terminal terminal) throws Exception {
    Duration wait = Typing.parse("--wait", patience, Seconds::parse);
    String own = name();
    LoadedDrill loaded = arguments.load(terminal);
    if (loaded.drill().workers() == 0) {
      throw new Refusal("this drill has no `workers`, so `run` does its load and drain itself");
    }
    // A drill with workers never has a sandbox.
    try (Site site = new Site(loaded, Path.of(""), new Quiet(terminal));
        Signals signals = new Signals(terminal);
        ClientLog unused = log == null ? null : new ClientLog(log, site::redact)) {
      try {
        new Worker(
                own,
                loaded.drill(),
                site.servers(),
                site.control(),
                terminal.err()::println,
                () -> signals.received().isPresent())
            .serve(wait);
      } catch (KafkaException e) {
        throw new Failure(site.redact(Failure.rootCause(e)));
      } catch (Failure e) {
        throw new Failure(site.redact(String.valueOf(e.getMessage())));
      }
      return signals.exitCode().orElse(Exit.PASS.code);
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
      throw new Refusal("--name takes up to 63 of the characters A-Z a-z 0-9 . _ -");
    }
    return name;
  }
}
