package io.lagdrill.fleet;

import static java.util.Objects.requireNonNull;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.RunNames;
import io.lagdrill.drill.Drill;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.journal.WorkerRow;
import io.lagdrill.protocol.Ledger;
import io.lagdrill.protocol.Monotonic;
import io.lagdrill.protocol.Order;
import io.lagdrill.protocol.Tally;
import io.lagdrill.unit.Human;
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
public final class RemoteCrew implements Crew, AutoCloseable {
  /** Ends the name of the workers' consumer group. */
  public static final String GROUP_SUFFIX = "-_workers";

  private static final long BEAT_NANOS = 500_000_000;
  private static final long FRESH_NANOS = 30_000_000;
  private static final Duration ANSWER_PATIENCE = Duration.ofMillis(250);
  private static final Duration GOODBYES = Duration.ofSeconds(15);
  private static final Duration LONGEST_DESERTION = Duration.ofMinutes(2);

  private final Channel channel;
  private final Brief brief;
  private final int workers;
  private final Listener listener;
  private final String term = UUID.randomUUID().toString();
  private final Division division = new Division();
  private final Channel.Post post;
  private final Thread reader = new Thread(this::read, "workers");
  private final Roll roll;
  private @Nullable Order order;
  private Bulletin.@Nullable Stop stop;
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
  public RemoteCrew(
      Drill drill,
      RunNames names,
      KafkaAccess kafka,
      KafkaAccess control,
      int brokers,
      Map<String, Tally> earlier,
      Listener listener) {
    this.listener = listener;
    workers = drill.workers();
    channel = new Channel(control, names.drain());
    brief =
        new Brief(
            drill.name(), Brief.clusterOf(kafka), names.backlog(), brokers, Brief.digests(drill));
    roll = new Roll(term, channel.create(workers), earlier, listener);
    post = channel.new Post(channel.bulletins());
    reader.setDaemon(true);
    reader.setUncaughtExceptionHandler((dead, error) -> fail(error));
    reader.start();
  }

  /**
   * How many workers hold a share, after a short wait for more. Refuses what waiting won't mend.
   */
  public synchronized int muster() throws InterruptedException {
    await(Duration.ofMillis(200), () -> roll.holders() >= workers);
    String trouble = roll.refusal().orElse(failure);
    if (trouble != null) {
      throw new Refusal(trouble);
    }
    return roll.holders();
  }

  @Override
  public synchronized void order(Order next) {
    order = next;
    orderedNanos = System.nanoTime();
    roll.tell(stop == null);
    publish();
  }

  @Override
  public synchronized Map<String, Tally> tallies() {
    if (stop == null && System.nanoTime() - calledNanos > FRESH_NANOS) {
      // Whoever has not answered for a while is not waited for again until it does.
      long start = System.nanoTime();
      List<Hand> lively =
          roll.present().stream()
              .filter(hand -> start - hand.arrivedNanos < 2 * BEAT_NANOS)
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
    Map<String, Tally> tallies = roll.tallies(System.nanoTime());
    if (failure != null && stop == null) {
      tallies.put("run", new Tally(Tally.NONE.load(), Map.of(), 0, 0, 0, failure));
    }
    return tallies;
  }

  @Override
  public synchronized Ledger ledger() {
    return roll.ledger();
  }

  @Override
  public synchronized void stop(Duration grace) throws InterruptedException {
    if (stop == null) {
      stop = new Bulletin.Stop(grace.toMillis(), !listener.resumeLikely());
      roll.tell(false);
      publish();
      await(grace.plus(GOODBYES), () -> roll.present().isEmpty() || !reader.isAlive());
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
    List<Hand> present = roll.present();
    Map<String, Order> orders = Map.of();
    if (order != null) {
      // This thread must not keep alive the order of an engine that hangs.
      boolean expired = now - orderedNanos > Order.EXPIRY.toNanos();
      orders =
          division.of(
              serial + 1,
              expired ? order.halted() : order,
              present.stream()
                  .map(
                      h ->
                          new Division.Standing(
                              h.name, h.share, h.status.serial(), h.status.tally(), h.stride))
                  .toList(),
              roll.sentByOthers());
    }
    Map<String, Bulletin.Part> parts = new LinkedHashMap<>();
    for (Hand hand : present) {
      Order own = orders.get(hand.name);
      hand.ordered = own == null ? hand.ordered : own.load();
      parts.put(hand.name, new Bulletin.Part(own, hand.status.nanos()));
    }
    post.send(new Bulletin(brief, term, ++serial, Monotonic.millis(), parts, stop));
    postedNanos = now;
  }

  private void read() {
    KafkaConsumer<byte[], byte[]> reports = Channel.consumer(channel.kafka(), Map.of());
    try {
      // Workers that outlived a coordinator wrote their last reports for the next one to find.
      List<TopicPartition> partition = List.of(channel.reports());
      reports.assign(partition);
      long first = requireNonNull(reports.beginningOffsets(partition).get(channel.reports()));
      long end = requireNonNull(reports.endOffsets(partition).get(channel.reports()));
      reports.seek(channel.reports(), Math.max(first, end - 200L * workers));
      while (!closed) {
        take(Channel.poll(reports, Report.class));
      }
    } finally {
      reports.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private synchronized void take(List<Report> reports) {
    if (closed) {
      return;
    }
    long now = System.nanoTime();
    boolean changed = false;
    for (Report report : reports) {
      changed |= roll.take(report, now);
    }
    roll.dropSilent(now);
    if (order == null || roll.holders() > 0) {
      staffedNanos = now;
    } else if (now - staffedNanos > LONGEST_DESERTION.toNanos()) {
      failure = "no worker has been heard from for " + Human.duration(LONGEST_DESERTION);
    }
    if (changed || now - postedNanos > BEAT_NANOS) {
      publish();
    }
    long rowNanos = 2 * BEAT_NANOS * Math.max(1, workers / 10);
    if (order != null && stop == null && now - rowsNanos > rowNanos) {
      rowsNanos = Math.max(rowsNanos + rowNanos, now - rowNanos / 2);
      listener.record(
          roll.present().stream()
              .filter(hand -> hand.share > 0 && now - hand.arrivedNanos < 3 * BEAT_NANOS)
              .map(hand -> hand.stride.row(listener.elapsed(), hand.name, hand.share))
              .toList());
    }
    notifyAll();
  }

  private synchronized void fail(Throwable error) {
    failure = "cannot read the workers' reports: " + Failure.rootCause(error);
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
      post.close();
    }
  }
}
