package io.lagdrill.runtime.load;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.message.MessageGenerators;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.ProducerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Runs the producers of one process, each on its own {@link SendLoop}. */
public final class LoadGenerator {
  private final MessageQuota sendQuota;
  private final List<SendLoop> sendLoops = new ArrayList<>();

  /**
   * Connects the producers, which send nothing until they are given an order.
   *
   * @param process a name that is unique among the run's processes
   * @param onFailure is called with the reason when a producer cannot continue
   */
  public LoadGenerator(
      Drill drill,
      RunNames names,
      KafkaAccess kafka,
      String process,
      BiConsumer<String, Throwable> onFailure) {
    Workload workload = drill.workload();
    sendQuota = new MessageQuota(workload.producers());
    MessageGenerators generators =
        new MessageGenerators(
            workload,
            process.equals("run") ? 0 : Math.floorMod(process.hashCode(), MessageGenerators.LANES));

    try {
      for (int index = 0; index < workload.producers(); index++) {
        String id = "lagdrill-" + names.drain() + "-" + process + "-producer-" + index;

        sendLoops.add(
            new SendLoop(
                workload,
                names,
                ProducerSettings.of(workload, kafka, id),
                generators,
                sendQuota,
                index,
                onFailure));
        sendLoops.get(index).start();
      }
    } catch (RuntimeException e) {
      stop(Duration.ZERO);
      throw new DrillException("cannot start a producer", e);
    }
  }

  /** Replaces the order in force. Its quota counts only the sends of this process. */
  public void order(LoadOrder order) {
    sendQuota.order(order);
    sendLoops.forEach(SendLoop::wake);
  }

  public LoadTally tally() {
    return sendLoops.stream().map(SendLoop::tally).reduce(LoadTally::plus).orElseThrow();
  }

  public Ledger ledger() {
    return sendLoops.stream().map(SendLoop::ledger).reduce(Ledger.EMPTY, Ledger::mergedWith);
  }

  /** Stops sending. Messages that are still in flight after the grace period are unconfirmed. */
  public void stop(Duration grace) {
    long deadline = System.nanoTime() + grace.toNanos();
    sendLoops.forEach(SendLoop::halt);
    sendLoops.forEach(
        loop -> loop.close(Duration.ofNanos(Math.max(0, deadline - System.nanoTime()))));
  }
}
