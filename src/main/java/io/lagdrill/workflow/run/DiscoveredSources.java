package io.lagdrill.workflow.run;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.runtime.probe.SignalSource;
import io.lagdrill.runtime.probe.SourceDiscovery;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.admin.Admin;

/**
 * What is found out about the servers before a drill begins or continues.
 *
 * @param sinkStatements gives the count of statements that the sinks have sent. A source needs it
 *     to estimate {@code db.qps}, and the session sets it once the sinks exist.
 */
record DiscoveredSources(
    List<SignalSource> sources, AtomicReference<LongSupplier> sinkStatements, int brokers) {
  static DiscoveredSources discover(Drill drill, Servers servers, RunNames names) {
    AtomicReference<LongSupplier> statements = new AtomicReference<>(() -> 0);
    List<SignalSource> sources =
        SourceDiscovery.discover(
            drill, servers, names, () -> requireNonNull(statements.get()).getAsLong());
    try (Admin admin = servers.kafka().admin()) {
      return new DiscoveredSources(
          sources,
          statements,
          KafkaAccess.await(admin.describeCluster().nodes(), "describe the cluster").size());
    }
  }
}
