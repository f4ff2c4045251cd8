package io.lagdrill.cli;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.file.DrillOverrides;
import io.lagdrill.drill.file.ExportedDrill;
import io.lagdrill.workflow.kubernetes.KubernetesManifests;
import io.lagdrill.workflow.servers.ServerEnvironment;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints the Kubernetes manifests for a drill, and the command that creates their Secret. */
@Command(
    description = {
      "Prints the manifests that run a drill on Kubernetes. Applying them starts it at once.",
      "The drill's variables and files come from a Secret; standard error says how to create it."
    })
final class KubernetesCommand implements Callable<Integer> {
  private static final String NAME_PATTERN = "[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?";
  private static final String SIZE_PATTERN = "[1-9]\\d{0,6}[MGT]i?";

  private final Terminal terminal;

  @Mixin private DrillArguments arguments;

  @Option(
      names = "--image",
      paramLabel = "IMAGE",
      description = "The image built from the Dockerfile. Default: lagdrill:latest.")
  private String image = "lagdrill:latest";

  @Option(names = "--namespace", paramLabel = "NAME", description = "Default: kubectl's.")
  private @Nullable String namespace;

  @Option(
      names = "--secret",
      paramLabel = "NAME",
      description = "The Secret. Default: lagdrill-<name>.")
  private @Nullable String secret;

  @Option(names = "--cpu", paramLabel = "N", description = "Each worker's request. Default: 2.")
  private String cpu = "2";

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description = "Each worker's request and limit. Default: 4Gi.")
  private String memory = "4Gi";

  @Option(
      names = "--storage",
      paramLabel = "SIZE",
      description = "The volume for run directories. Default: 5Gi.")
  private String storage = "5Gi";

  @Option(
      names = "--run",
      paramLabel = "NAME",
      description =
          "The run directory on that volume; one that exists is resumed. Default: the UTC time.")
  private String run =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss").withZone(ZoneOffset.UTC).format(Instant.now());

  KubernetesCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    require("--image", image, "[\\w][\\w./:@-]*", "registry.example/lagdrill:1.0");
    require("--namespace", namespace, "(?!.*\\.)" + NAME_PATTERN, "drills");
    require("--secret", secret, NAME_PATTERN, "lagdrill-servers");
    require("--cpu", cpu, "(?=.*[1-9])(\\d{1,4}(\\.\\d{1,3})?|\\d{1,7}m)", "4 or 500m");
    require("--memory", memory, SIZE_PATTERN, "8Gi");
    require("--storage", storage, SIZE_PATTERN, "5Gi");
    require("--run", run, "\\w[\\w.-]{0,99}", "2027-q1");
    DrillOverrides overrides = arguments.overrides(List.of());
    if (overrides.smoke()) {
      throw new UsageException("--smoke runs on this machine: use `lagdrill run --smoke`");
    }
    ExportedDrill exported =
        ExportedDrill.of(
            arguments.file(), overrides, terminal.environment(), KubernetesManifests.SECRET_FOLDER);
    ServerEnvironment.requireReachableByWorkers(exported.drill());
    KubernetesManifests manifests =
        new KubernetesManifests(
            exported,
            overrides.scale(),
            run,
            new KubernetesManifests.Placement(image, namespace, secret, cpu, memory, storage));
    terminal.out().print(manifests.yaml());
    terminal.out().flush();
    manifests
        .secretCommand()
        .ifPresent(command -> terminal.err().println("The pods need this Secret:\n" + command));
    return ExitCode.PASS.code;
  }

  private static void require(
      String option, @Nullable String value, String pattern, String example) {
    if (value != null && !value.matches(pattern)) {
      throw new UsageException(option + " takes a value such as " + example);
    }
  }
}
