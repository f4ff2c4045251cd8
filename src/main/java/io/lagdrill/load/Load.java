package io.lagdrill.load;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.RunNames;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Workload;
import io.lagdrill.error.Failure;
import io.lagdrill.message.Feeds;
import io.lagdrill.protocol.Ledger;
import io.lagdrill.protocol.LoadOrder;
import io.lagdrill.protocol.LoadTally;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.producer.ProducerConfig;

/** The producers of one process. */
public final class Load {
  private final Dispatch dispatch;
  private final List<Sender> senders = new ArrayList<>();

  /**
   * Connects the producers. They send nothing until they are given an order.
   *
   * @param process unique among the run's processes
   * @param onFailure told why a producer cannot go on
   */
  public Load(
      Drill drill,
      RunNames names,
      KafkaAccess kafka,
      String process,
      BiConsumer<String, Throwable> onFailure) {
    Workload workload = drill.workload();
    dispatch = new Dispatch(workload.producers());
    Feeds feeds =
        new Feeds(
            workload, process.equals("run") ? 0 : Math.floorMod(process.hashCode(), Feeds.LANES));
    Map<String, Object> settings = ProducerSettings.of(workload, kafka);
    try {
      for (int index = 0; index < workload.producers(); index++) {
        String id = "lagdrill-" + names.drain() + "-" + process + "-producer-" + index;
        settings.put(ProducerConfig.CLIENT_ID_CONFIG, id);
        if (workload.transactions() != null) {
          settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, id);
        }
        senders.add(
            new Sender(
                workload, names, new HashMap<>(settings), feeds, dispatch, index, onFailure));
        senders.get(index).start();
      }
    } catch (RuntimeException e) {
      stop(Duration.ZERO);
      throw new Failure("cannot start a producer", e);
    }
  }

  /** The quota counts this process's sends. */
  public void order(LoadOrder order) {
    dispatch.order(order);
    senders.forEach(Sender::wake);
  }

  public LoadTally tally() {
    return senders.stream().map(Sender::tally).reduce(LoadTally::plus).orElseThrow();
  }

  public Ledger ledger() {
    return senders.stream().map(Sender::ledger).reduce(Ledger.EMPTY, Ledger::updatedBy);
  }

  /** Stops sending. What is still in flight after the grace is unconfirmed. */
  public void stop(Duration grace) {
    long deadline = System.nanoTime() + grace.toNanos();
    senders.forEach(Sender::halt);
    senders.forEach(
        sender -> sender.close(Duration.ofNanos(Math.max(0, deadline - System.nanoTime()))));
  }
}
