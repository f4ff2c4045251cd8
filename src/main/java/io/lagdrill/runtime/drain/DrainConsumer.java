package io.lagdrill.runtime.drain;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lagdrill.infra.kafka.ConsumerSettings;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.jspecify.annotations.Nullable;

/** One consumer: a thread that polls and a thread that writes. */
final class DrainConsumer {
  private static final Duration GOODBYE = Duration.ofSeconds(3);

  private static final Duration USUAL_SESSION = Duration.ofSeconds(45);

  final ConsumerControl control = new ConsumerControl();
  private final CountDownLatch over = new CountDownLatch(1);
  private final RecordQueue recordQueue;
  private final Thread polls;
  private final Thread writes;
  private volatile @Nullable PollLoop pollLoop;

  /** A thread's work. */
  private interface Job {
    void run() throws InterruptedException;
  }

  DrainConsumer(
      String name,
      ConsumerSettings settings,
      GroupContext context,
      BiConsumer<String, Throwable> onFailure) {
    recordQueue = new RecordQueue(settings.queueBytes(), context.meter);
    writes = thread(name + "-writer", new WriteLoop(context, recordQueue, control)::run, onFailure);
    polls = thread(name, () -> poll(settings, context), onFailure);
    writes.start();
    polls.start();
  }

  private void poll(ConsumerSettings settings, GroupContext context) throws InterruptedException {
    KafkaConsumer<ByteBuffer, ByteBuffer> consumer = settings.connect();
    try {
      PollLoop own = new PollLoop(consumer, settings.allTopics(), context, recordQueue, control);
      pollLoop = own;
      consumer.subscribe(settings.topics(), own);
      own.run();
      if (control.killed() && settings.newProtocol()) {
        lieDead(consumer);
      }
      // So that the last offsets that Kafka hears of include the write under way.
      writes.join(GOODBYE.toMillis());
    } finally {
      consumer.close(
          CloseOptions.timeout(control.killed() ? Duration.ZERO : GOODBYE)
              .withGroupMembershipOperation(
                  control.killed()
                      ? CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP
                      : CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
      if (!writes.isAlive() && context.running()) {
        recordQueue.dropVoid();
      }
    }
  }

  /**
   * Under the newer protocol a client always says goodbye as it closes, so it closes only when the
   * brokers would have given up on it. Until then it polls for nothing, or its poll interval would
   * end the wait.
   */
  private void lieDead(KafkaConsumer<?, ?> consumer) throws InterruptedException {
    consumer.pause(consumer.assignment());
    long deadline = System.nanoTime() + USUAL_SESSION.toNanos();
    while (deadline - System.nanoTime() > 0 && !over.await(200, TimeUnit.MILLISECONDS)) {
      consumer.poll(Duration.ZERO);
    }
  }

  private static Thread thread(String name, Job job, BiConsumer<String, Throwable> onFailure) {
    Thread thread =
        new Thread(
            () -> {
              try {
                job.run();
              } catch (InterruptedException e) {
                onFailure.accept("consumer " + name + " was interrupted", e);
              }
            },
            name);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (dead, error) -> onFailure.accept("consumer " + name + " stopped", error));
    return thread;
  }

  boolean holdsPartitions() {
    PollLoop own = pollLoop;
    return own != null && own.holdsPartitions();
  }

  /** Has it look at the order again. */
  void wake() {
    recordQueue.wake();
  }

  void leave(boolean silently) {
    control.leave(silently);
    wake();
  }

  /** Waits until a reading of {@link System#nanoTime} at most, and says whether it is gone. */
  boolean awaitGone(long deadline) throws InterruptedException {
    over.countDown();
    NANOSECONDS.timedJoin(writes, deadline - System.nanoTime());
    NANOSECONDS.timedJoin(polls, deadline - System.nanoTime());
    return isGone();
  }

  boolean isGone() {
    return !writes.isAlive() && !polls.isAlive();
  }
}
