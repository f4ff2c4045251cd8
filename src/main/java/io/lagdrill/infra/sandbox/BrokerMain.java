package io.lagdrill.infra.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.logging.LogManager;
import java.util.stream.Stream;

/**
 * The entry point of a broker's JVM: formats its storage if it is new, then runs Kafka. Doing both
 * in one JVM saves a third of the startup time. It uses reflection, because the broker is only a
 * runtime dependency.
 */
public final class BrokerMain {
  static final String READY = "Kafka Server started";

  private static final String LOGGING =
      """
      handlers=java.util.logging.ConsoleHandler
      java.util.logging.SimpleFormatter.format=%1$tFT%1$tT.%1$tL %4$s %3$s %5$s%6$s%n
      .level=WARNING
      kafka.server.KafkaRaftServer.level=INFO
      """;

  private BrokerMain() {}

  /** Takes the properties file, then the further arguments of {@code kafka-storage format}. */
  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    LogManager.getLogManager().readConfiguration(new ByteArrayInputStream(LOGGING.getBytes(UTF_8)));
    String[] format =
        Stream.concat(Stream.of("format", "--ignore-formatted", "--config"), Stream.of(args))
            .toArray(String[]::new);
    Class.forName("kafka.tools.StorageTool")
        .getMethod("execute", String[].class, PrintStream.class)
        .invoke(null, format, System.out);
    Class.forName("kafka.Kafka")
        .getMethod("main", String[].class)
        .invoke(null, (Object) new String[] {args[0]});
  }
}
