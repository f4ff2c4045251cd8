package io.lagdrill.runtime.load;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.message.IdSpace;
import io.lagdrill.drill.message.MessageGenerators;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.runtime.source.RunFormats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Runs the producers of one process, each on its own {@link ProducerLoop}. */
public final class LoadGenerator {
  private final MessageQuota sendQuota;
  private final List<ProducerLoop> sendLoops = new ArrayList<>();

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
      RunFormats formats,
      String process,
      BiConsumer<String, Throwable> onFailure) {
    Workload workload = drill.workload();
    sendQuota = new MessageQuota(workload.producers(), workload.mirroredTopics());
    IdSpace ids = new IdSpace(names.backlog(), drill.workers(), () -> sendQuota.share().lane());
    MessageGenerators generators =
        new MessageGenerators(
            workload,
            process.equals("run") ? 0 : Math.floorMod(process.hashCode(), MessageGenerators.LANES),
            formats::of,
            ids);
    ProducerLoop.Setup setup =
        new ProducerLoop.Setup(workload, names, kafka, process, sendQuota, onFailure);
    try {
      for (int index = 0;
          index < workload.producers() && !workload.withoutMirrors().topics().isEmpty();
          index++) {
        start(new SendLoop(setup, generators, index));
      }
      for (String topic : names.ownsTopics() ? workload.mirroredTopics() : List.<String>of()) {
        start(new MirrorLoop(setup, formats.takeMirror(topic), formats.of(topic), ids));
      }
    } catch (RuntimeException e) {
      stop(Duration.ZERO);
      throw new DrillException("cannot start a producer", e);
    }
  }

  private void start(ProducerLoop loop) {
    sendLoops.add(loop);
    loop.start();
  }

  /**
   * Sets this process's place among those that produce. It must be set before any load is ordered.
   */
  public void share(LoadShare share) {
    sendQuota.share(share);
  }

  /** Replaces the order in force. Its quota counts only the sends of this process. */
  public void order(LoadOrder order) {
    sendQuota.order(order);
    sendLoops.forEach(ProducerLoop::wake);
  }

  public LoadTally tally() {
    return sendLoops.stream()
        .map(ProducerLoop::tally)
        .reduce(LoadTally::plus)
        .orElse(Tally.NONE.load());
  }

  public Ledger ledger() {
    return sendLoops.stream().map(ProducerLoop::ledger).reduce(Ledger.EMPTY, Ledger::mergedWith);
  }

  /** Stops sending. Messages that are still in flight after the grace period are unconfirmed. */
  public void stop(Duration grace) {
    long deadline = System.nanoTime() + grace.toNanos();
    sendLoops.forEach(ProducerLoop::halt);
    sendLoops.forEach(
        loop -> loop.close(Duration.ofNanos(Math.max(0, deadline - System.nanoTime()))));
  }
}
