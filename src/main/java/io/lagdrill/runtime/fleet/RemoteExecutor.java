package io.lagdrill.runtime.fleet;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.MonotonicClock;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.kafka.InternalClients;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.journal.WorkerRow;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Load and drain on workers, reached through the control topic. Tallies are asked for when they are
 * needed and timed by their arrival, so no worker's clock enters a rate. Its tallies and its quota
 * cover the whole run, resumes included.
 */
public final class RemoteExecutor implements OrderExecutor, AutoCloseable {
  /** Ends the name of the workers' consumer group. */
  public static final String GROUP_SUFFIX = "-_workers";

  private static final long BEAT_NANOS = 500_000_000;
  private static final long FRESH_NANOS = 30_000_000;
  private static final Duration ANSWER_PATIENCE = Duration.ofMillis(250);
  private static final Duration GOODBYES = Duration.ofSeconds(15);
  private static final Duration LONGEST_DESERTION = Duration.ofMinutes(2);

  private final WorkerTopics workerTopics;
  private final DrillFingerprint fingerprint;
  private final int workers;
  private final Listener listener;
  private final String term = UUID.randomUUID().toString();
  private final OrderSplitter splitter = new OrderSplitter();
  private final WorkerTopics.Publisher publisher;
  private final Thread reader = new Thread(this::read, "workers");
  private final WorkerRegistry registry;
  private @Nullable Order order;
  private CoordinatorMessage.@Nullable Stop stop;
  private @Nullable String failure;
  private long serial;
  private long orderedNanos;
  private long postedNanos = System.nanoTime();
  private long staffedNanos = postedNanos;
  private long rowsNanos = postedNanos;
  private long calledNanos = postedNanos;
  private volatile boolean closed;

  /** The run's side. It is called on the crew's thread, which it must not keep waiting. */
  public interface Listener {
    /** The drill's clock. */
    double elapsed();

    void note(String text);

    void record(List<WorkerRow> rows);

    /** A worker is gone, and its consumers have not left their groups. */
    void lost();

    /** Whether workers should wait for a resume once this process has stopped. */
    boolean resumeLikely();
  }

  /** Creates the workers' topics if need be, and begins to call for workers. */
  public RemoteExecutor(
      Drill drill,
      RunNames names,
      KafkaAccess kafka,
      KafkaAccess control,
      int brokers,
      Map<String, Tally> earlier,
      Listener listener) {
    this.listener = listener;
    workers = drill.workers();
    workerTopics = new WorkerTopics(control, names.drain());
    fingerprint =
        new DrillFingerprint(
            drill.name(),
            DrillFingerprint.clusterOf(kafka),
            names.backlog(),
            brokers,
            DrillFingerprint.digests(drill));
    registry = new WorkerRegistry(term, workerTopics.create(workers), earlier, listener);
    publisher = workerTopics.new Publisher(workerTopics.bulletins());
    reader.setDaemon(true);
    reader.setUncaughtExceptionHandler((dead, error) -> fail(error));
    reader.start();
  }

  /**
   * How many workers hold a share, after a short wait for more. Refuses what waiting won't mend.
   */
  public synchronized int awaitWorkers() throws InterruptedException {
    await(Duration.ofMillis(200), () -> registry.holders() >= workers);
    String trouble = registry.refusal().orElse(failure);
    if (trouble != null) {
      throw new UsageException(trouble);
    }
    return registry.holders();
  }

  @Override
  public synchronized void order(Order next) {
    order = next;
    orderedNanos = System.nanoTime();
    registry.tell(stop == null);
    publish();
  }

  @Override
  public synchronized Map<String, Tally> tallies() {
    if (stop == null && System.nanoTime() - calledNanos > FRESH_NANOS) {
      // Whoever has not answered for a while is not waited for again until it does.
      long start = System.nanoTime();
      List<WorkerState> lively =
          registry.present().stream()
              .filter(worker -> start - worker.arrivedNanos < 2 * BEAT_NANOS)
              .toList();
      publish();
      long asked = serial;
      try {
        await(ANSWER_PATIENCE, () -> lively.stream().allMatch(h -> h.status.serial() >= asked));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      calledNanos = System.nanoTime();
    }
    Map<String, Tally> tallies = registry.tallies(System.nanoTime());
    if (failure != null && stop == null) {
      tallies.put("run", new Tally(Tally.NONE.load(), Map.of(), 0, 0, 0, failure));
    }
    return tallies;
  }

  @Override
  public synchronized Ledger ledger() {
    return registry.ledger();
  }

  @Override
  public synchronized void stop(Duration grace) throws InterruptedException {
    if (stop == null) {
      stop = new CoordinatorMessage.Stop(grace.toMillis(), !listener.resumeLikely());
      registry.tell(false);
      publish();
      await(grace.plus(GOODBYES), () -> registry.present().isEmpty() || !reader.isAlive());
    }
  }

  private void await(Duration patience, BooleanSupplier done) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!done.getAsBoolean() && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  private void publish() {
    long now = System.nanoTime();
    List<WorkerState> present = registry.present();
    Map<String, Order> orders = Map.of();
    if (order != null) {
      // This thread must not keep alive the order of an engine that hangs.
      boolean expired = now - orderedNanos > Order.EXPIRY.toNanos();
      orders =
          splitter.of(
              serial + 1,
              expired ? order.halted() : order,
              present.stream()
                  .map(
                      h ->
                          new OrderSplitter.WorkerSnapshot(
                              h.name, h.share, h.status.serial(), h.status.tally(), h.delta))
                  .toList(),
              registry.sentByOthers());
    }
    Map<String, CoordinatorMessage.Part> parts = new LinkedHashMap<>();
    for (WorkerState worker : present) {
      Order own = orders.get(worker.name);
      worker.ordered = own == null ? worker.ordered : own.load();
      parts.put(worker.name, new CoordinatorMessage.Part(own, worker.status.nanos()));
    }
    publisher.send(
        new CoordinatorMessage(fingerprint, term, ++serial, MonotonicClock.millis(), parts, stop));
    postedNanos = now;
  }

  private void read() {
    KafkaConsumer<byte[], byte[]> reports = InternalClients.controlConsumer(workerTopics.kafka());
    try {
      // Workers that outlived a coordinator wrote their last reports for the next one to find.
      List<TopicPartition> partition = List.of(workerTopics.reports());
      reports.assign(partition);
      long first = requireNonNull(reports.beginningOffsets(partition).get(workerTopics.reports()));
      long end = requireNonNull(reports.endOffsets(partition).get(workerTopics.reports()));
      reports.seek(workerTopics.reports(), Math.max(first, end - 200L * workers));
      while (!closed) {
        take(WorkerTopics.poll(reports, WorkerReport.class));
      }
    } finally {
      reports.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private synchronized void take(List<WorkerReport> reports) {
    if (closed) {
      return;
    }
    long now = System.nanoTime();
    boolean changed = false;
    for (WorkerReport report : reports) {
      changed |= registry.take(report, now);
    }
    registry.dropSilent(now);
    if (order == null || registry.holders() > 0) {
      staffedNanos = now;
    } else if (now - staffedNanos > LONGEST_DESERTION.toNanos()) {
      failure = "no worker has been heard from for " + HumanFormat.duration(LONGEST_DESERTION);
    }
    if (changed || now - postedNanos > BEAT_NANOS) {
      publish();
    }
    long rowNanos = 2 * BEAT_NANOS * Math.max(1, workers / 10);
    if (order != null && stop == null && now - rowsNanos > rowNanos) {
      rowsNanos = Math.max(rowsNanos + rowNanos, now - rowNanos / 2);
      listener.record(
          registry.present().stream()
              .filter(worker -> worker.share > 0 && now - worker.arrivedNanos < 3 * BEAT_NANOS)
              .map(worker -> worker.delta.row(listener.elapsed(), worker.name, worker.share))
              .toList());
    }
    notifyAll();
  }

  private synchronized void fail(Throwable error) {
    failure = "cannot read the workers' reports: " + DrillException.rootCause(error);
    notifyAll();
  }

  /** Sends the workers away, if the drill's end has not. */
  @Override
  public void close() {
    try {
      stop(Duration.ZERO);
      synchronized (this) {
        closed = true;
      }
      reader.join(2000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      closed = true;
      publisher.close();
    }
  }
}
