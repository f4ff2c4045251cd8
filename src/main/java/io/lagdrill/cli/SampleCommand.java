package io.lagdrill.cli;

import io.lagdrill.core.ShellQuoting;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.KafkaSpec;
import io.lagdrill.drill.NumberRange;
import io.lagdrill.drill.RegistrySpec;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.schema.SchemaFiles;
import io.lagdrill.drill.schema.SchemaFormat;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.registry.SchemaRegistry;
import io.lagdrill.workflow.run.NewRunDirectory;
import io.lagdrill.workflow.sample.SampleRunner;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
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
      description =
          "A field that stays unmasked, such as status, customer.country or header:event-type.")
  private Set<String> keep = new LinkedHashSet<>();

  @Option(
      names = "--range",
      paramLabel = "PATH=LOW..HIGH",
      description =
          "The numbers that a field refers to, such as customer_id=1..20000, so that a foreign key"
              + " holds.")
  private Map<String, String> ranges = new LinkedHashMap<>();

  @Option(
      names = "--registry",
      paramLabel = "URL",
      description =
          "The source's schema registry, which is only read. Default: $$REGISTRY_URL. It logs in"
              + " with $$REGISTRY_USER and $$REGISTRY_PASSWORD, or with $$REGISTRY_BEARER.")
  private @Nullable String registry;

  @Option(
      names = "--registry-ca-file",
      paramLabel = "FILE",
      description = "The certificates to trust for the registry, in PEM.")
  private @Nullable Path registryCa;

  @Option(
      names = "--schema",
      paramLabel = "FILE",
      description = "An .avsc or .proto file, for values that name no schema themselves.")
  private @Nullable Path schema;

  @Option(
      names = "--message",
      paramLabel = "NAME",
      description = "The type of the values, if that schema has several.")
  private @Nullable String message;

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
    if (raw && !ranges.isEmpty()) {
      throw new UsageException("--raw changes no field; leave out --raw or --range");
    }
    Map<String, NumberRange> numbers = new LinkedHashMap<>();
    ranges.forEach((path, range) ->
        numbers.put(path, OptionParser.parse("--range", range, NumberRange::parse)));
    KafkaAccess kafka = KafkaAccess.of(KafkaSpec.of(address, properties), address);
    SampleRunner runner =
        new SampleRunner(kafka, registry(), schema(), topics, messages, keep, numbers, raw);
    NewRunDirectory fresh = NewRunDirectory.create(out);
    try {
      kafka.ignoredSettings().ifPresent(terminal.err()::println);
      kafka.check();
      terminal.out().println(runner.write(out));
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

  /**
   * The login comes from the environment, because other users of a machine can read a command line.
   */
  private @Nullable SchemaRegistry registry() {
    Function<String, Optional<String>> variable =
        name ->
            Optional.ofNullable(terminal.environment().get(name)).filter(value -> !value.isBlank());
    return Optional.ofNullable(registry)
        .or(() -> variable.apply("REGISTRY_URL"))
        .map(url ->
            new SchemaRegistry(
                new RegistrySpec(
                    new Secret(url),
                    variable.apply("REGISTRY_USER").orElse(null),
                    variable.apply("REGISTRY_PASSWORD").map(Secret::new).orElse(null),
                    variable.apply("REGISTRY_BEARER").map(Secret::new).orElse(null),
                    registryCa)))
        .orElse(null);
  }

  private @Nullable SchemaFormat schema() {
    try {
      return schema == null ? null : SchemaFiles.parse(schema, message);
    } catch (FormatException e) {
      throw new UsageException("--schema: " + e.getMessage(), e);
    }
  }
}
