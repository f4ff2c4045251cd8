package io.lagdrill.drain;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;

/** One consumer: a thread that polls and a thread that writes. */
final class Member {
  private static final Duration GOODBYE = Duration.ofSeconds(3);

  private static final Duration USUAL_SESSION = Duration.ofSeconds(45);

  final Mood mood = new Mood();
  private final CountDownLatch over = new CountDownLatch(1);
  private final Inbox inbox;
  private final Thread polls;
  private final Thread writes;
  private volatile @Nullable Polling polling;

  /** A thread's work. */
  private interface Job {
    void run() throws InterruptedException;
  }

  Member(
      String name, ConsumerSettings settings, Team team, BiConsumer<String, Throwable> onFailure) {
    inbox = new Inbox(settings.queueBytes(), team.meter);
    writes = thread(name + "-writer", new Writing(team, inbox, mood)::run, onFailure);
    polls = thread(name, () -> poll(settings, team), onFailure);
    writes.start();
    polls.start();
  }

  private void poll(ConsumerSettings settings, Team team) throws InterruptedException {
    KafkaConsumer<ByteBuffer, ByteBuffer> consumer =
        new KafkaConsumer<>(
            settings.client(), new ByteBufferDeserializer(), new ByteBufferDeserializer());
    try {
      Polling own = new Polling(consumer, settings.allTopics(), team, inbox, mood);
      polling = own;
      consumer.subscribe(settings.topics(), own);
      own.run();
      if (mood.killed() && settings.newProtocol()) {
        lieDead(consumer);
      }
      // So that the last offsets that Kafka hears of include the write under way.
      writes.join(GOODBYE.toMillis());
    } finally {
      consumer.close(
          CloseOptions.timeout(mood.killed() ? Duration.ZERO : GOODBYE)
              .withGroupMembershipOperation(
                  mood.killed()
                      ? CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP
                      : CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
      if (!writes.isAlive() && team.running()) {
        inbox.dropVoid();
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
    Polling own = polling;
    return own != null && own.holdsPartitions();
  }

  /** Has it look at the order again. */
  void wake() {
    inbox.wake();
  }

  void leave(boolean silently) {
    mood.leave(silently);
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
