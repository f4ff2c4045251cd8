package io.lagdrill.drain;

import io.lagdrill.clients.RunNames;
import io.lagdrill.clients.Servers;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Fault;
import io.lagdrill.protocol.GroupOrder;
import io.lagdrill.protocol.GroupTally;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;

/** The consumers of one process. Groups that the team's own application runs are not among them. */
public final class Drain {
  private static final Duration KAFKAS_POLL_INTERVAL = Duration.ofMinutes(5);
  private static final Duration SHORTEST_POLL_INTERVAL = Duration.ofSeconds(3);
  private static final Duration GOODBYES = Duration.ofSeconds(5);

  private final Drill drill;
  private final RunNames names;
  private final Servers servers;
  private final int brokers;
  private final String process;
  private final BiConsumer<String, Throwable> onFailure;
  private final Map<String, GroupDrain> groups = new LinkedHashMap<>();
  private int consumers;
  private boolean stopped;

  /**
   * No consumer starts before the first order.
   *
   * @param process sets this process's client ids apart from other workers'
   * @param onFailure told why a consumer cannot go on
   */
  public Drain(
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

  /**
   * A group's {@code max.poll.interval.ms}. Where it sets none and a fault is to stall a consumer
   * past it, that is half the fault's length instead of Kafka's five minutes.
   */
  public static Duration pollInterval(Drill drill, String group) {
    String own = drill.group(group).consumer().get(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG);
    if (own != null) {
      return Duration.ofMillis(Long.parseLong(own.strip()));
    }
    return drill.faults().stream()
        .filter(
            fault ->
                fault.kind() == Fault.Kind.STALL_CONSUMER
                    && (fault.group() == null || fault.group().equals(group)))
        .map(fault -> Collections.max(List.of(SHORTEST_POLL_INTERVAL, fault.length().dividedBy(2))))
        .reduce(KAFKAS_POLL_INTERVAL, (one, other) -> Collections.min(List.of(one, other)));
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

  private GroupDrain group(String name, GroupOrder order) {
    Team team = new Team(drill, names, name, servers.postgres(), order);
    return new GroupDrain(
        team,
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
          return new Member(name + "-" + number, settings, team, onFailure);
        });
  }

  /** To be called about once a second. */
  public synchronized void cutOffHungWrites() {
    groups.values().forEach(GroupDrain::cutOffHungWrites);
  }

  public synchronized Map<String, GroupTally> tallies() {
    Map<String, GroupTally> tallies = new LinkedHashMap<>();
    groups.forEach((name, group) -> tallies.put(name, group.tally()));
    return tallies;
  }

  /** Has every consumer leave its group, and closes the pools. */
  public synchronized void stop() throws InterruptedException {
    stopped = true;
    groups.values().forEach(GroupDrain::dismissAll);
    long deadline = System.nanoTime() + GOODBYES.toNanos();
    for (GroupDrain group : groups.values()) {
      group.close(deadline);
    }
  }
}
