package io.lagdrill.runtime.load;

import io.lagdrill.core.DaemonThreads;
import io.lagdrill.drill.RecordOverhead;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.TransactionSpec;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.ProducerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

/**
 * One producer with its ledger and the thread that drives it. A subclass decides what is sent, and
 * when.
 */
abstract sealed class ProducerLoop permits SendLoop, MirrorLoop {
  final TrackedProducer trackedProducer;
  final MessageQuota sendQuota;
  volatile boolean halted;

  private final Setup setup;
  private final ProducerLedger producerLedger;
  private final List<String> topics = new ArrayList<>();
  private final Thread thread;

  /**
   * What the loops of one process have in common.
   *
   * @param onFailure is called with the reason when a producer cannot continue
   */
  record Setup(
      Workload workload,
      RunNames names,
      KafkaAccess kafka,
      String process,
      MessageQuota sendQuota,
      BiConsumer<String, Throwable> onFailure) {}

  ProducerLoop(Setup setup, String name) {
    this.setup = setup;
    sendQuota = setup.sendQuota;
    producerLedger = new ProducerLedger(setup.workload.topicNames());
    thread = DaemonThreads.named(name).newThread(this::run);
    thread.setUncaughtExceptionHandler(
        (_, error) -> setup.onFailure.accept("a producer stopped", error));
    Map<String, Object> settings =
        ProducerSettings.of(
            setup.workload,
            setup.kafka,
            "lagdrill-" + setup.names.drain() + "-" + setup.process + "-" + name);
    TransactionSpec transactions = setup.workload.transactions();
    trackedProducer =
        transactions == null
            ? new TrackedProducer(settings, producerLedger, thread)
            : new TransactionalProducer(transactions, settings, producerLedger, thread);
  }

  /** Sends until the loop is halted. */
  abstract void run();

  /** Returns how many messages were due and were not sent. */
  abstract long shortfall();

  /** Returns what the user should be told about this loop, each thing once. */
  Set<String> notices() {
    return Set.of();
  }

  /** Opens the ledger of a topic, and returns the selector of its partitions. */
  final PartitionSelector open(String topic, double startFraction) {
    Workload workload = setup.workload;
    topics.add(setup.names.topic(topic));
    return new PartitionSelector(
        setup.names.topic(topic),
        producerLedger.open(
            workload.topicNames().indexOf(topic), workload.topic(topic).partitions()),
        ProducerSettings.batchBytes(workload)
            / (workload.sizesOf(topic).meanBytes() + RecordOverhead.IN_SHARED_BATCH),
        startFraction);
  }

  final void start() {
    trackedProducer.prepare(topics);
    thread.start();
  }

  final void wake() {
    LockSupport.unpark(thread);
  }

  final LoadTally tally() {
    double batchBytes =
        trackedProducer.producer().metrics().entrySet().stream()
            .filter(metric -> metric.getKey().name().equals("batch-size-avg"))
            .mapToDouble(metric -> ((Number) metric.getValue().metricValue()).doubleValue())
            .filter(Double::isFinite)
            .findFirst()
            .orElse(0);
    return producerLedger.tally(
        shortfall(), batchBytes, trackedProducer.throttledShare(), notices());
  }

  final Ledger ledger() {
    return producerLedger.ledger();
  }

  final void halt() {
    halted = true;
    wake();
  }

  final void close(Duration grace) {
    try {
      long deadline = System.nanoTime() + grace.toNanos();
      // The thread may still have to commit a transaction.
      thread.join(Math.max(1000, grace.toMillis()));
      trackedProducer.producer().close(Duration.ofNanos(Math.max(0, deadline - System.nanoTime())));
      thread.join(1000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (!thread.isAlive()) {
      producerLedger.close();
    }
  }
}
