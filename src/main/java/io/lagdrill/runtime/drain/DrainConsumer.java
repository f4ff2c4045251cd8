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

/**
 * One member of a consumer group. It runs a {@link PollLoop} and a {@link WriteLoop} on a thread
 * each, with a {@link RecordQueue} between them.
 */
final class DrainConsumer {
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

  private static final Duration DEFAULT_SESSION_TIMEOUT = Duration.ofSeconds(45);

  final ConsumerStopFlags control = new ConsumerStopFlags();
  private final CountDownLatch shutdown = new CountDownLatch(1);
  private final RecordQueue queue;
  private final Thread pollThread;
  private final Thread writeThread;
  private volatile @Nullable PollLoop pollLoop;

  /** The body of a thread. */
  private interface Task {
    void run() throws InterruptedException;
  }

  DrainConsumer(
      String name,
      ConsumerSettings settings,
      GroupContext context,
      BiConsumer<String, Throwable> onFailure) {
    queue = new RecordQueue(settings.queueBytes());
    writeThread = thread(name + "-writer", new WriteLoop(context, queue, control)::run, onFailure);
    pollThread = thread(name, () -> poll(settings, context), onFailure);
    writeThread.start();
    pollThread.start();
  }

  private void poll(ConsumerSettings settings, GroupContext context) throws InterruptedException {
    KafkaConsumer<ByteBuffer, ByteBuffer> consumer = settings.connect();
    PollLoop loop = new PollLoop(consumer, settings.allTopics(), context, queue, control);
    pollLoop = loop;
    try {
      consumer.subscribe(settings.topics(), loop);
      loop.run();
      if (control.killed() && settings.newProtocol()) {
        loop.abandonPartitions();
        awaitSessionTimeout(consumer);
      }
      // Waiting lets the final offset commit include the write that is under way.
      writeThread.join(CLOSE_TIMEOUT.toMillis());
    } finally {
      consumer.close(
          CloseOptions.timeout(control.killed() ? Duration.ZERO : CLOSE_TIMEOUT)
              .withGroupMembershipOperation(
                  control.killed()
                      ? CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP
                      : CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
      loop.abandonPartitions();
    }
  }

  /**
   * Under the KIP-848 protocol a client always leaves its group when it closes, so a killed
   * consumer closes only after its session would have timed out. Until then it polls with all
   * partitions paused, because exceeding the poll interval would end the wait early.
   */
  private void awaitSessionTimeout(KafkaConsumer<?, ?> consumer) throws InterruptedException {
    consumer.pause(consumer.assignment());
    long deadlineNanos = System.nanoTime() + DEFAULT_SESSION_TIMEOUT.toNanos();
    while (deadlineNanos - System.nanoTime() > 0 && !shutdown.await(200, TimeUnit.MILLISECONDS)) {
      consumer.poll(Duration.ZERO);
    }
  }

  private static Thread thread(String name, Task task, BiConsumer<String, Throwable> onFailure) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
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

  boolean ownsPartitions() {
    PollLoop loop = pollLoop;
    return loop != null && loop.ownsPartitions();
  }

  void recordThrottling() {
    PollLoop loop = pollLoop;
    if (loop != null) {
      loop.recordThrottling();
    }
  }

  /** Wakes the threads, so that they see a changed order. */
  void wake() {
    queue.wake();
  }

  void leave(boolean kill) {
    control.leave(kill);
    wake();
  }

  /** Waits until a {@link System#nanoTime} deadline, and returns whether both threads ended. */
  boolean awaitTermination(long deadlineNanos) throws InterruptedException {
    shutdown.countDown();
    NANOSECONDS.timedJoin(writeThread, deadlineNanos - System.nanoTime());
    NANOSECONDS.timedJoin(pollThread, deadlineNanos - System.nanoTime());
    return isTerminated();
  }

  boolean isTerminated() {
    return !writeThread.isAlive() && !pollThread.isAlive();
  }
}
