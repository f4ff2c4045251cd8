package io.lagdrill.runtime.drain;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.ConsumerSettings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** The consumers of one process. Groups that the team's own application runs are not among them. */
public final class ConsumerGroups {

  private static final Duration GOODBYES = Duration.ofSeconds(5);

  private final Drill drill;
  private final RunNames names;
  private final Servers servers;
  private final int brokers;
  private final String process;
  private final BiConsumer<String, Throwable> onFailure;
  private final Map<String, ConsumerPool> groups = new LinkedHashMap<>();
  private int consumers;
  private boolean stopped;

  /**
   * No consumer starts before the first order.
   *
   * @param process sets this process's client ids apart from other workers'
   * @param onFailure told why a consumer cannot go on
   */
  public ConsumerGroups(
      Drill drill,
      RunNames names,
      Servers servers,
      int brokers,
      String process,
      BiConsumer<String, Throwable> onFailure) {
    this.drill = drill;
    this.names = names;
    this.servers = servers;
    this.brokers = brokers;
    this.process = process;
    this.onFailure = onFailure;
  }

  /** Consumer counts and caps are this process's. */
  public synchronized void order(Map<String, GroupOrder> orders) {
    if (stopped) {
      return;
    }
    Map<String, GroupOrder> own = new LinkedHashMap<>(orders);
    own.keySet().removeIf(name -> drill.group(name).isExternal());
    consumers = own.values().stream().mapToInt(GroupOrder::consumers).sum();
    own.forEach(
        (name, order) -> groups.computeIfAbsent(name, first -> group(name, order)).order(order));
  }

  private ConsumerPool group(String name, GroupOrder order) {
    GroupContext context = new GroupContext(drill, names, name, servers.postgres(), order);
    return new ConsumerPool(
        context,
        number -> {
          String id = names.group(name) + "-" + process + "-" + number;
          ConsumerSettings settings =
              ConsumerSettings.of(
                  drill,
                  names,
                  name,
                  servers.kafka(),
                  new ConsumerSettings.Scale(consumers, brokers),
                  id);
          return new DrainConsumer(name + "-" + number, settings, context, onFailure);
        });
  }

  /** To be called about once a second. */
  public synchronized void cutOffHungWrites() {
    groups.values().forEach(ConsumerPool::cutOffHungWrites);
  }

  public synchronized Map<String, GroupTally> tallies() {
    Map<String, GroupTally> tallies = new LinkedHashMap<>();
    groups.forEach((name, group) -> tallies.put(name, group.tally()));
    return tallies;
  }

  /** Has every consumer leave its group, and closes the pools. */
  public synchronized void stop() throws InterruptedException {
    stopped = true;
    groups.values().forEach(ConsumerPool::dismissAll);
    long deadline = System.nanoTime() + GOODBYES.toNanos();
    for (ConsumerPool group : groups.values()) {
      group.close(deadline);
    }
  }
}
