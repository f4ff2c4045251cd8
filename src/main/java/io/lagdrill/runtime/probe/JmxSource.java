package io.lagdrill.runtime.probe;

import static java.util.stream.Collectors.toMap;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.MetricsSpec;
import io.lagdrill.drill.Secret;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.DoubleStream;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.jspecify.annotations.Nullable;

/** One broker over JMX, which knows of its processor, traffic and replicas but not of its disk. */
final class JmxSource implements SignalSource, BrokerHostInfo {
  private static final String SYSTEM = "java.lang:type=OperatingSystem";
  private static final String TRAFFIC = "kafka.server:type=BrokerTopicMetrics,name=";

  static {
    // Without these, a call to a host that has gone away waits for as long as TCP does.
    System.getProperties().putIfAbsent("sun.rmi.transport.tcp.responseTimeout", "10000");
    System.getProperties().putIfAbsent("sun.rmi.transport.tcp.handshakeTimeout", "10000");
  }

  private final String address;
  private final Map<String, Object> environment = new HashMap<>();
  private final Duration maxAge;
  private final Set<String> signals = new HashSet<>();
  private final Map<String, CounterRate> traffic = new HashMap<>();
  private final double memory;
  private final double openFiles;
  private @Nullable JMXConnector connector;

  JmxSource(String address, MetricsSpec.Jmx spec, Duration maxAge) throws IOException, JMException {
    this.address = address;
    this.maxAge = maxAge;
    Secret password = spec.password();
    if (spec.user() != null) {
      environment.put(
          JMXConnector.CREDENTIALS,
          new String[] {spec.user(), password == null ? "" : password.reveal()});
    }
    try {
      signals.addAll(levels().keySet());
      signals.addAll(counters().keySet());
      memory = sum(SYSTEM, "TotalPhysicalMemorySize");
      openFiles = sum(SYSTEM, "MaxFileDescriptorCount");
    } finally {
      close();
    }
    if (!signals.contains(Signal.BROKER_UNDER_REPLICATED.key())) {
      throw new DrillException("that JVM is not a Kafka broker");
    }
  }

  @Override
  public Map<String, Reading> read(double elapsed) throws IOException, JMException {
    Map<String, Reading> readings = new HashMap<>();
    try {
      counters()
          .forEach(
              (key, count) ->
                  traffic
                      .computeIfAbsent(key, unused -> new CounterRate(CounterRate.PROMPT))
                      .sample(elapsed, count, elapsed)
                      .ifPresent(reading -> readings.put(key, reading)));
      levels().forEach((key, value) -> readings.put(key, Reading.at(value, elapsed)));
    } catch (IOException e) {
      close();
      throw e;
    }
    return readings;
  }

  private Map<String, Double> levels() throws IOException, JMException {
    return known(
        Map.of(
            Signal.BROKER_CPU, sum(SYSTEM, "SystemCpuLoad"),
            Signal.BROKER_SWAP,
                sum(SYSTEM, "TotalSwapSpaceSize") - sum(SYSTEM, "FreeSwapSpaceSize"),
            Signal.BROKER_CONNECTIONS,
                sum(
                    "kafka.server:type=socket-server-metrics,listener=*,networkProcessor=*",
                    "connection-count"),
            Signal.BROKER_UNDER_REPLICATED,
                sum("kafka.server:type=ReplicaManager,name=UnderReplicatedPartitions", "Value")));
  }

  private Map<String, Double> counters() throws IOException, JMException {
    return known(Map.of(Signal.BROKER_NET_IN, bytes("In"), Signal.BROKER_NET_OUT, bytes("Out")));
  }

  /** Clients' and replicas' together. */
  private double bytes(String direction) throws IOException, JMException {
    return sum(TRAFFIC + "Bytes" + direction + "PerSec", "Count")
        + sum(TRAFFIC + "ReplicationBytes" + direction + "PerSec", "Count");
  }

  /** The JVM gives a negative figure for one that it cannot read. */
  private static Map<String, Double> known(Map<Signal, Double> figures) {
    return figures.entrySet().stream()
        .filter(figure -> figure.getValue() >= 0)
        .collect(toMap(figure -> figure.getKey().key(), Map.Entry::getValue));
  }

  /** An attribute summed over the beans that match, or NaN if none does. */
  @SuppressWarnings("BanJNDI") // The only way into JMX, and only to brokers that the drill names.
  private double sum(String beans, String attribute) throws IOException, JMException {
    if (connector == null) {
      connector =
          JMXConnectorFactory.connect(
              new JMXServiceURL("service:jmx:rmi:///jndi/rmi://" + address + "/jmxrmi"),
              environment);
    }
    MBeanServerConnection server = connector.getMBeanServerConnection();
    ObjectName pattern = new ObjectName(beans);
    DoubleStream.Builder values = DoubleStream.builder();
    for (ObjectName bean :
        pattern.isPattern() ? server.queryNames(pattern, null) : Set.of(pattern)) {
      try {
        values.add(((Number) server.getAttribute(bean, attribute)).doubleValue());
      } catch (javax.management.OperationsException missing) {
        // This broker has no such bean or attribute, which costs only its signal.
      }
    }
    return values.build().reduce(Double::sum).orElse(Double.NaN);
  }

  @Override
  public OptionalLong memoryBytes() {
    return memory > 0 ? OptionalLong.of((long) memory) : OptionalLong.empty();
  }

  @Override
  public OptionalLong openFilesLimit() {
    return openFiles > 0 ? OptionalLong.of((long) openFiles) : OptionalLong.empty();
  }

  static String nameOf(String address) {
    return "JMX at " + address;
  }

  @Override
  public String name() {
    return nameOf(address);
  }

  @Override
  public String fleet() {
    return "JMX";
  }

  @Override
  public String origin(String signal) {
    return fleet();
  }

  @Override
  public Set<String> signals() {
    return signals;
  }

  @Override
  public Duration maxAge() {
    return maxAge;
  }

  @Override
  public void close() {
    try (JMXConnector closing = connector) {
      connector = null;
    } catch (IOException alreadyBroken) {
      // The broker has dropped its end.
    }
  }
}
