package io.lagdrill.runtime.fleet;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.MonotonicClock;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.file.MirroredWorkload;
import io.lagdrill.drill.mask.ShapeCipher;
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
 * The coordinator's side of the workers' protocol: it splits each order among the workers and
 * collects their reports through the control topic.
 *
 * <p>Tallies are requested when they are needed and timed by their arrival, so no rate depends on a
 * worker's clock. The tallies and the quota cover the whole run, including the time before a
 * resume.
 */
public final class RemoteExecutor implements OrderExecutor, AutoCloseable {
  /** The name of the workers' consumer group ends with this suffix. */
  public static final String GROUP_SUFFIX = "-_workers";

  private static final long HEARTBEAT_NANOS = 500_000_000;
  private static final long TALLY_MAX_AGE_NANOS = 30_000_000;
  private static final Duration REPORT_TIMEOUT = Duration.ofMillis(250);
  private static final Duration FINAL_REPORT_TIMEOUT = Duration.ofSeconds(15);
  private static final Duration NO_WORKERS_TIMEOUT = Duration.ofMinutes(2);

  private final ControlTopics controlTopics;
  private final DrillFingerprint fingerprint;
  private final int workers;
  private final Listener listener;
  private final String term = UUID.randomUUID().toString();
  private final OrderSplitter splitter = new OrderSplitter();
  private final ControlTopics.Publisher publisher;
  private final Thread reader = new Thread(this::readReports, "workers");
  private final WorkerRegistry registry;
  private final Secret maskSecret = ShapeCipher.newSecret();
  private @Nullable Order order;
  private CoordinatorMessage.@Nullable Stop stop;
  private @Nullable String failure;
  private long serial;
  private long orderedNanos;
  private long publishedNanos = System.nanoTime();
  private long lastActiveWorkerNanos = publishedNanos;
  private long rowsRecordedNanos = publishedNanos;
  private long talliesRequestedNanos = publishedNanos;
  private volatile boolean closed;

  /**
   * Connects the executor to the run. Its methods are called under the executor's lock and must not
   * block.
   */
  public interface Listener {
    /** Returns the time on the drill's clock, in seconds. */
    double elapsed();

    /** Adds a note to the timeline. */
    void note(String text);

    void record(List<WorkerRow> rows);

    /** Reports that a worker is gone, and that its consumers have not left their groups. */
    void workerLost();

    /** Returns whether workers should wait for a resume after this process has stopped. */
    boolean resumeLikely();
  }

  /** Creates the workers' topics if they are missing, and starts to publish heartbeats. */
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
    controlTopics = new ControlTopics(control, names.drain());
    fingerprint =
        new DrillFingerprint(
            drill.name(),
            kafka.clusterId(),
            names.backlog(),
            brokers,
            DrillFingerprint.digests(drill),
            MirroredWorkload.trafficOf(drill));
    registry = new WorkerRegistry(term, controlTopics.create(workers), earlier, listener);
    publisher = controlTopics.new Publisher(controlTopics.coordinatorPartition());
    reader.setDaemon(true);
    reader.setUncaughtExceptionHandler((dead, error) -> fail(error));
    reader.start();
  }

  /**
   * Waits briefly for more workers, and returns how many hold a share. It throws if a worker has
   * rejected the run or the reports cannot be read, since waiting would not help.
   */
  public synchronized int awaitWorkers() throws InterruptedException {
    await(Duration.ofMillis(200), () -> registry.activeCount() >= workers);
    String error = registry.refusal().orElse(failure);
    if (error != null) {
      throw new UsageException(error);
    }
    return registry.activeCount();
  }

  @Override
  public synchronized void order(Order next) {
    order = next;
    orderedNanos = System.nanoTime();
    registry.setNotifying(stop == null);
    publish();
  }

  @Override
  public synchronized Map<String, Tally> tallies() {
    if (stop == null && System.nanoTime() - talliesRequestedNanos > TALLY_MAX_AGE_NANOS) {
      // A worker that has missed two heartbeats is not waited for until it reports again.
      long start = System.nanoTime();
      List<WorkerState> responsive =
          registry.present().stream()
              .filter(worker -> start - worker.arrivedNanos < 2 * HEARTBEAT_NANOS)
              .toList();
      publish();
      long requestSerial = serial;
      try {
        await(
            REPORT_TIMEOUT,
            () -> responsive.stream().allMatch(each -> each.status.serial() >= requestSerial));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      talliesRequestedNanos = System.nanoTime();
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
      registry.setNotifying(false);
      publish();
      await(
          grace.plus(FINAL_REPORT_TIMEOUT),
          () -> registry.present().isEmpty() || !reader.isAlive());
    }
  }

  private void await(Duration timeout, BooleanSupplier done) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (!done.getAsBoolean() && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  private void publish() {
    long now = System.nanoTime();
    List<WorkerState> present = registry.present();
    Map<String, Order> orders = Map.of();
    if (order != null) {
      // Heartbeats must not keep renewing the order of an engine that hangs.
      boolean expired = now - orderedNanos > Order.EXPIRY.toNanos();
      orders =
          splitter.split(
              serial + 1,
              expired ? order.halted() : order,
              present.stream()
                  .map(each ->
                      new OrderSplitter.WorkerSnapshot(
                          each.name,
                          each.share,
                          each.status.serial(),
                          each.status.tally(),
                          each.delta))
                  .toList(),
              registry.sentByOthers());
    }
    Map<String, CoordinatorMessage.Part> parts = new LinkedHashMap<>();
    double from = 0;
    for (WorkerState worker : present) {
      Order own = orders.get(worker.name);
      worker.lastOrder = own == null ? worker.lastOrder : own.load();
      CoordinatorMessage.Place place =
          new CoordinatorMessage.Place(
              worker.lane, from, from + worker.share, worker.seal(maskSecret));
      parts.put(worker.name, new CoordinatorMessage.Part(own, worker.status.nanos(), place));
      from = place.to();
    }
    publisher.send(
        new CoordinatorMessage(fingerprint, term, ++serial, MonotonicClock.millis(), parts, stop));
    publishedNanos = now;
  }

  private void readReports() {
    KafkaConsumer<byte[], byte[]> reports = InternalClients.controlConsumer(controlTopics.kafka());
    try {
      // Reading starts before the end, to find the final reports of workers that outlived the
      // previous coordinator.
      List<TopicPartition> partition = List.of(controlTopics.reportPartition());
      reports.assign(partition);
      long first =
          requireNonNull(reports.beginningOffsets(partition).get(controlTopics.reportPartition()));
      long end = requireNonNull(reports.endOffsets(partition).get(controlTopics.reportPartition()));
      reports.seek(controlTopics.reportPartition(), Math.max(first, end - 200L * workers));
      while (!closed) {
        onReports(ControlTopics.poll(reports, WorkerReport.class));
      }
    } finally {
      reports.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private synchronized void onReports(List<WorkerReport> reports) {
    if (closed) {
      return;
    }
    long now = System.nanoTime();
    boolean changed = false;
    for (WorkerReport report : reports) {
      changed |= registry.onReport(report, now);
    }
    registry.dropSilent(now);
    if (order == null || registry.activeCount() > 0) {
      lastActiveWorkerNanos = now;
    } else if (now - lastActiveWorkerNanos > NO_WORKERS_TIMEOUT.toNanos()) {
      failure = "no worker has been heard from for " + HumanFormat.duration(NO_WORKERS_TIMEOUT);
    }
    if (changed || now - publishedNanos > HEARTBEAT_NANOS) {
      publish();
    }
    long rowIntervalNanos = 2 * HEARTBEAT_NANOS * Math.max(1, workers / 10);
    if (order != null && stop == null && now - rowsRecordedNanos > rowIntervalNanos) {
      rowsRecordedNanos =
          Math.max(rowsRecordedNanos + rowIntervalNanos, now - rowIntervalNanos / 2);
      listener.record(
          registry.present().stream()
              .filter(worker -> worker.share > 0 && now - worker.arrivedNanos < 3 * HEARTBEAT_NANOS)
              .map(worker -> worker.delta.row(listener.elapsed(), worker.name, worker.share))
              .toList());
    }
    notifyAll();
  }

  private synchronized void fail(Throwable error) {
    failure = "cannot read the workers' reports: " + DrillException.rootCause(error);
    notifyAll();
  }

  /** Tells the workers to stop, unless {@link #stop} already has, and closes the Kafka clients. */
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
