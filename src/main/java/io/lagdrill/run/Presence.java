package io.lagdrill.run;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.RunNames;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.fleet.RemoteCrew;
import io.lagdrill.unit.Human;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Shows the cluster that a run is live, as the one member of a consumer group that reads nothing.
 * The brokers notice within seconds when its process dies.
 */
final class Presence implements AutoCloseable {
  /** No group of a drill file gets a name that begins with an underscore and ends in a letter. */
  private static final String SUFFIX = "-_live";

  private static final Duration JOIN_PATIENCE = Duration.ofSeconds(30);

  private final CompletableFuture<Boolean> joined = new CompletableFuture<>();
  private final Thread thread;
  private volatile boolean closed;

  /** Joins, and refuses if another run is live. Of two that start together, at most one goes on. */
  static Presence claim(KafkaAccess kafka, String run) {
    Presence presence = new Presence(kafka, run);
    try (Admin admin = kafka.admin()) {
      presence.awaitJoined();
      Set<String> others = withMembers(admin, id -> id.endsWith(SUFFIX));
      others.remove(run);
      if (!others.isEmpty()) {
        throw new Refusal(
            "another drill is live on this cluster: run "
                + String.join(", ", others)
                + ". Two would spoil each other's figures; wait for it to end. One that was killed"
                + " is noticed within 10s.");
      }
      return presence;
    } catch (RuntimeException e) {
      presence.close();
      throw e;
    }
  }

  private Presence(KafkaAccess kafka, String run) {
    Map<String, Object> settings = kafka.settings();
    settings.put(ConsumerConfig.GROUP_ID_CONFIG, group(run));
    // A run that is resumed takes the place of its own ghost at once.
    settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, "run");
    settings.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
    settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
    settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1000);
    settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    thread = new Thread(() -> stay(settings), "presence");
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((dead, error) -> joined.completeExceptionally(error));
    thread.start();
  }

  static String group(String run) {
    return "lagdrill-" + run + SUFFIX;
  }

  /** The ids of the runs that are live on a cluster, or that steer their workers through it. */
  static Set<String> live(Admin admin) {
    return withMembers(admin, id -> id.endsWith(SUFFIX) || id.endsWith(RemoteCrew.GROUP_SUFFIX));
  }

  private static Set<String> withMembers(Admin admin, Predicate<String> ofGroup) {
    List<String> groups = groups(admin).stream().filter(ofGroup).toList();
    Set<String> runs = new TreeSet<>();
    admin
        .describeConsumerGroups(groups)
        .describedGroups()
        .forEach(
            (id, described) -> {
              // A group that is deleted meanwhile fails to be described, and is not live.
              if (described
                  .toCompletionStage()
                  .handle((group, gone) -> group != null && !group.members().isEmpty())
                  .toCompletableFuture()
                  .join()) {
                RunNames.runOf(id).ifPresent(runs::add);
              }
            });
    return runs;
  }

  /** The groups of all runs. */
  static List<String> groups(Admin admin) {
    return KafkaAccess.await(admin.listGroups().valid(), "list the consumer groups").stream()
        .map(GroupListing::groupId)
        .filter(id -> RunNames.runOf(id).isPresent())
        .toList();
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
