package io.lagdrill.runtime.probe;

import static java.util.Objects.requireNonNullElse;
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
import java.util.List;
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

/** Reads one broker over JMX, which gives its CPU, traffic and replicas but nothing on its disk. */
final class JmxSource implements SignalSource, BrokerHostInfo {
  private static final String OS_BEAN = "java.lang:type=OperatingSystem";
  private static final String TRAFFIC_BEAN_PREFIX = "kafka.server:type=BrokerTopicMetrics,name=";

  static {
    // Without these, a call to a host that has gone away waits for as long as TCP does.
    System.getProperties().putIfAbsent("sun.rmi.transport.tcp.responseTimeout", "10000");
    System.getProperties().putIfAbsent("sun.rmi.transport.tcp.handshakeTimeout", "10000");
  }

  private final String address;
  private final Map<String, Object> environment = new HashMap<>();
  private final Duration maxAge;
  private final Set<String> signals = new HashSet<>();
  private final Map<String, CounterRate> trafficRates = new HashMap<>();
  private final double memoryBytes;
  private final double maxOpenFiles;
  private @Nullable JMXConnector connector;

  private JmxSource(String address, MetricsSpec.Jmx spec, Duration maxAge)
      throws IOException, JMException {
    this.address = address;
    this.maxAge = maxAge;
    Secret password = spec.password();
    if (spec.user() != null) {
      environment.put(
          JMXConnector.CREDENTIALS,
          new String[] {spec.user(), password == null ? "" : password.reveal()});
    }
    try {
      signals.addAll(gauges().keySet());
      signals.addAll(counters().keySet());
      memoryBytes = sum(OS_BEAN, "TotalPhysicalMemorySize");
      maxOpenFiles = sum(OS_BEAN, "MaxFileDescriptorCount");
    } finally {
      close();
    }
    if (!signals.contains(Signal.BROKER_UNDER_REPLICATED.key())) {
      throw new DrillException("that JVM is not a Kafka broker");
    }
  }

  static List<SignalSource> discover(DiscoveryContext context) {
    MetricsSpec.Jmx spec = context.metrics().jmx();
    if (spec == null) {
      return List.of();
    }
    Duration maxAge = requireNonNullElse(spec.maxAge(), context.maxAge());
    return DiscoveryContext.forEveryBroker(
        spec.brokers(),
        address -> context.attempt(nameOf(address), () -> new JmxSource(address, spec, maxAge)));
  }

  @Override
  public Map<String, Reading> read(double elapsed) throws IOException, JMException {
    Map<String, Reading> readings = new HashMap<>();
    try {
      counters()
          .forEach((key, count) ->
              trafficRates
                  .computeIfAbsent(key, _ -> new CounterRate(CounterRate.SHORT_WINDOW_SECONDS))
                  .sample(elapsed, count, elapsed)
                  .ifPresent(reading -> readings.put(key, reading)));
      gauges().forEach((key, value) -> readings.put(key, Reading.at(value, elapsed)));
    } catch (IOException e) {
      close();
      throw e;
    }
    return readings;
  }

  private Map<String, Double> gauges() throws IOException, JMException {
    return withoutUnknown(
        Map.of(
            Signal.BROKER_CPU, sum(OS_BEAN, "SystemCpuLoad"),
            Signal.BROKER_SWAP,
                sum(OS_BEAN, "TotalSwapSpaceSize") - sum(OS_BEAN, "FreeSwapSpaceSize"),
            Signal.BROKER_CONNECTIONS,
                sum(
                    "kafka.server:type=socket-server-metrics,listener=*,networkProcessor=*",
                    "connection-count"),
            Signal.BROKER_UNDER_REPLICATED,
                sum("kafka.server:type=ReplicaManager,name=UnderReplicatedPartitions", "Value")));
  }

  private Map<String, Double> counters() throws IOException, JMException {
    return withoutUnknown(
        Map.of(Signal.BROKER_NET_IN, bytes("In"), Signal.BROKER_NET_OUT, bytes("Out")));
  }

  /** Returns the bytes of client and replication traffic together. */
  private double bytes(String direction) throws IOException, JMException {
    return sum(TRAFFIC_BEAN_PREFIX + "Bytes" + direction + "PerSec", "Count")
        + sum(TRAFFIC_BEAN_PREFIX + "ReplicationBytes" + direction + "PerSec", "Count");
  }

  /**
   * Drops the values that are NaN or negative, which is how the JVM marks one that it cannot read.
   */
  private static Map<String, Double> withoutUnknown(Map<Signal, Double> figures) {
    return figures.entrySet().stream()
        .filter(figure -> figure.getValue() >= 0)
        .collect(toMap(figure -> figure.getKey().key(), Map.Entry::getValue));
  }

  /** Returns an attribute summed over the beans that match, or NaN if none does. */
  @SuppressWarnings("BanJNDI") // JMX needs JNDI, and only the drill's brokers are contacted.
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
        // This broker has no such bean or attribute, so only that signal is left out.
      }
    }
    return values.build().reduce(Double::sum).orElse(Double.NaN);
  }

  @Override
  public OptionalLong memoryBytes() {
    return memoryBytes > 0 ? OptionalLong.of((long) memoryBytes) : OptionalLong.empty();
  }

  @Override
  public OptionalLong openFilesLimit() {
    return maxOpenFiles > 0 ? OptionalLong.of((long) maxOpenFiles) : OptionalLong.empty();
  }

  private static String nameOf(String address) {
    return "JMX at " + address;
  }

  @Override
  public String name() {
    return nameOf(address);
  }

  @Override
  public String kind() {
    return "JMX";
  }

  @Override
  public String origin(String signal) {
    return kind();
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
