package io.lagdrill.cli;

import io.lagdrill.core.ShellQuoting;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.KafkaSpec;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.workflow.run.NewRunDirectory;
import io.lagdrill.workflow.sample.SampleRunner;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description =
        "Turns real topics into a masked workload. It joins no group and commits nothing.")
final class SampleCommand implements Runnable {
  private static final int MAX_MESSAGES = 100_000;

  private final Terminal terminal;

  @Option(
      names = "--topic",
      required = true,
      split = ",",
      paramLabel = "TOPIC",
      description = "A topic to read; give it again for more.")
  private List<String> topics = new ArrayList<>();

  @Option(
      names = {"--bootstrap", "--bootstrap-server"},
      paramLabel = "HOST:PORT",
      description = "The brokers. Default: $$KAFKA_BOOTSTRAP.")
  private @Nullable String bootstrap;

  @Option(
      names = {"--properties-file", "--command-config"},
      paramLabel = "FILE",
      description = "Client settings, as Kafka's own tools take them: TLS, SASL.")
  private @Nullable Path properties;

  @Option(
      names = "--messages",
      paramLabel = "N",
      description = "How many of each topic's latest messages to read. Default: 5000.")
  private int messages = 5000;

  @Option(
      names = "--keep-field",
      split = ",",
      paramLabel = "PATH",
      description = "A JSON field that stays unmasked, such as status or customer.country.")
  private Set<String> keep = new LinkedHashSet<>();

  @Option(
      names = "--raw",
      description = "Writes the values as they are, in any format, with nothing masked.")
  private boolean raw;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "A new directory for drill.yaml and the samples. Default: sampled.")
  private Path out = Path.of("sampled");

  SampleCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    String address =
        bootstrap != null ? bootstrap : terminal.environment().getOrDefault("KAFKA_BOOTSTRAP", "");
    if (address.isBlank()) {
      throw new UsageException(
          "give the brokers with --bootstrap HOST:PORT, or in KAFKA_BOOTSTRAP");
    }
    if (messages < 1 || messages > MAX_MESSAGES) {
      throw new UsageException("--messages takes 1 to " + MAX_MESSAGES);
    }
    if (raw && !keep.isEmpty()) {
      throw new UsageException("--raw keeps every field; leave out --raw or --keep-field");
    }
    KafkaAccess kafka =
        KafkaAccess.of(new KafkaSpec(address, properties, Map.of(), null, null, null), address);
    NewRunDirectory fresh = NewRunDirectory.create(out);
    try {
      kafka.ignoredSettings().ifPresent(terminal.err()::println);
      kafka.check();
      terminal.out().println(new SampleRunner(kafka, topics, messages, keep, raw).write(out));
    } catch (UsageException e) {
      fresh.discard();
      throw e;
    }
    terminal.out().println("\nwrote " + out.resolve("drill.yaml"));
    terminal
        .err()
        .println(
            "next: look through what it wrote, then `lagdrill run "
                + ShellQuoting.quote(out.resolve("drill.yaml").toString())
                + "`");
  }
}
