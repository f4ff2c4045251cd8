package io.lagdrill.run;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.unit.Human;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Shows the cluster that a run is live, as the one member of a consumer group that reads nothing.
 * The brokers notice within seconds when its process dies.
 */
final class Presence implements AutoCloseable {
  /** No group of a drill file gets a name that begins with an underscore and ends in a letter. */
  static final String SUFFIX = "-_live";

  /** How long the brokers keep a run's member after its process has died. */
  static final Duration SESSION = Duration.ofSeconds(10);

  private static final Duration JOIN_PATIENCE = Duration.ofSeconds(30);

  private final CompletableFuture<Boolean> joined = new CompletableFuture<>();
  private final Thread thread;
  private volatile boolean closed;

  private volatile @Nullable String failure;

  /**
   * Joins, and refuses if another run is live. Of two that start together, exactly one goes on. A
   * run that is refused leaves no group behind.
   *
   * @param holder names the run directory, so that a copy of it can tell that it is one
   */
  static Presence claim(KafkaAccess kafka, String run, String holder) {
    try (Admin admin = kafka.admin()) {
      LiveRuns live = new LiveRuns(admin);
      requireNone(others(live, run));
      Presence presence = new Presence(kafka, run, holder);
      try {
        presence.awaitJoined();
        // Of runs that see each other, all but the one with the lowest id leave at once.
        long deadline = System.nanoTime() + SESSION.toNanos();
        NavigableSet<String> others = others(live, run);
        while (!others.isEmpty() && others.lower(run) == null && deadline - System.nanoTime() > 0) {
          LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
          others = others(live, run);
        }
        requireNone(others);
        return presence;
      } catch (RuntimeException e) {
        presence.close();
        try {
          Leftovers.deleteGroups(admin, List.of(group(run)));
        } catch (Failure | Refusal also) {
          e.addSuppressed(also);
        }
        throw e;
      }
    }
  }

  private static NavigableSet<String> others(LiveRuns live, String run) {
    NavigableSet<String> others = live.present();
    others.remove(run);
    return others;
  }

  private static void requireNone(Set<String> others) {
    if (!others.isEmpty()) {
      throw new Refusal(
          "another drill is live on this cluster: run "
              + String.join(", ", others)
              + ". Two would spoil each other's figures; wait for it to end. One that was killed"
              + " is noticed within 10s.");
    }
  }

  private Presence(KafkaAccess kafka, String run, String holder) {
    Map<String, Object> settings = kafka.settings();
    settings.put(ConsumerConfig.GROUP_ID_CONFIG, group(run));
    settings.put(ConsumerConfig.CLIENT_ID_CONFIG, holder);
    // A run that is resumed takes the place of its own ghost at once.
    settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, "run");
    settings.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
    settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, (int) SESSION.toMillis());
    settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1000);
    settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    thread = new Thread(() -> stay(settings), "presence");
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (dead, error) -> {
          failure =
              "the run can no longer show the cluster that it is live: " + Failure.rootCause(error);
          joined.completeExceptionally(error);
        });
    thread.start();
  }

  static String group(String run) {
    return "lagdrill-" + run + SUFFIX;
  }

  /** Why other runs, and `clean`, would now take this run for dead. */
  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  private void stay(Map<String, Object> settings) {
    KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    try {
      consumer.subscribe(Pattern.compile("(?!)"));
      while (!closed) {
        consumer.poll(Duration.ofMillis(100));
        if (consumer.groupMetadata().generationId() > 0) {
          joined.complete(true);
        }
      }
    } finally {
      consumer.close(
          CloseOptions.timeout(Duration.ofSeconds(2))
              .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }
  }

  private void awaitJoined() {
    try {
      if (!joined.completeOnTimeout(false, JOIN_PATIENCE.toMillis(), MILLISECONDS).join()) {
        throw new Refusal(
            "Kafka let no consumer join a group within " + Human.duration(JOIN_PATIENCE));
      }
    } catch (CompletionException e) {
      throw new Refusal(
          "cannot join a consumer group whose name begins with lagdrill-: " + Failure.rootCause(e),
          e);
    }
  }

  @Override
  public void close() {
    closed = true;
    try {
      thread.join(3000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
