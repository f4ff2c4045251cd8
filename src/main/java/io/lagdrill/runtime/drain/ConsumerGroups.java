package io.lagdrill.runtime.drain;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.ConsumerSettings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Runs this process's consumers for all groups except external ones, which the user's own
 * application runs.
 */
public final class ConsumerGroups {

  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  private final Drill drill;
  private final RunNames names;
  private final Servers servers;
  private final int brokers;
  private final Function<String, TopicFormats> formats;
  private final String process;
  private final BiConsumer<String, Throwable> onFailure;
  private final Map<String, ConsumerPool> pools = new LinkedHashMap<>();
  private int consumers;
  private boolean stopped;

  /**
   * Creates the groups. No consumer starts before the first order.
   *
   * @param process distinguishes this process's client ids from those of other workers
   * @param onFailure is called with the reason when a consumer fails
   */
  public ConsumerGroups(
      Drill drill,
      RunNames names,
      Servers servers,
      int brokers,
      Function<String, TopicFormats> formats,
      String process,
      BiConsumer<String, Throwable> onFailure) {
    this.drill = drill;
    this.names = names;
    this.servers = servers;
    this.brokers = brokers;
    this.formats = formats;
    this.process = process;
    this.onFailure = onFailure;
  }

  /** Applies the orders, whose consumer counts and caps are this process's share. */
  public synchronized void order(Map<String, GroupOrder> orders) {
    if (stopped) {
      return;
    }
    Map<String, GroupOrder> managed = new LinkedHashMap<>(orders);
    managed.keySet().removeIf(name -> drill.group(name).isExternal());
    consumers = managed.values().stream().mapToInt(GroupOrder::consumers).sum();
    managed.forEach(
        (name, order) -> pools.computeIfAbsent(name, _ -> newPool(name, order)).order(order));
  }

  private ConsumerPool newPool(String name, GroupOrder order) {
    GroupContext context = new GroupContext(drill, names, name, servers.postgres(), formats, order);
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

  /** Aborts database writes that have hung. The caller should call it about once a second. */
  public synchronized void abortHungWrites() {
    pools.values().forEach(ConsumerPool::abortHungWrites);
  }

  public synchronized Map<String, GroupTally> tallies() {
    Map<String, GroupTally> tallies = new LinkedHashMap<>();
    pools.forEach((name, pool) -> tallies.put(name, pool.tally()));
    return tallies;
  }

  /** Makes every consumer leave its group, and closes the connection pools. */
  public synchronized void stop() throws InterruptedException {
    stopped = true;
    pools.values().forEach(ConsumerPool::stopAll);
    long deadline = System.nanoTime() + STOP_TIMEOUT.toNanos();
    for (ConsumerPool pool : pools.values()) {
      pool.close(deadline);
    }
  }
}
