package io.lagdrill.runtime.probe;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.toMap;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.TopicIds;
import io.lagdrill.infra.kafka.TopicPartitions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.DoubleSupplier;
import java.util.logging.Logger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads lag from the brokers on a thread of its own, so that a slow broker delays no tick. */
public final class LagProbe implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(LagProbe.class.getName());
  private static final int TIMEOUT_MILLIS = 3000;

  private final Admin admin;
  private final RunNames names;
  private final Map<String, String> topicIds;
  private final List<TopicPartition> partitions;
  private final Map<TopicPartition, Integer> positions = new HashMap<>();
  private final Map<String, List<TopicPartition>> ofGroup = new LinkedHashMap<>();
  private final OffsetHistory history;
  private final DoubleSupplier clock;
  private CompletableFuture<LagReading> reading =
      CompletableFuture.completedFuture(LagReading.NONE);
  private LagReading latest = LagReading.NONE;
  private Map<TopicPartition, Long> lastEnds = Map.of();
  private boolean topicSeemsLost;
  private volatile @Nullable String lostTopic;

  public LagProbe(
      Drill drill,
      RunNames names,
      Map<String, String> topicIds,
      KafkaAccess kafka,
      DoubleSupplier clock) {
    this.topicIds = topicIds;
    this.names = names;
    this.clock = clock;
    partitions = TopicPartitions.of(drill, names, drill.workload().topicNames());
    partitions.forEach(partition -> positions.put(partition, positions.size()));
    drill
        .groups()
        .keySet()
        .forEach(
            group -> ofGroup.put(group, TopicPartitions.of(drill, names, drill.topicsOf(group))));
    history = new OffsetHistory(partitions.size());
    admin = kafka.admin();
  }

  /** Begins a reading, unless the last is still under way. */
  public void ask(long settled) {
    if (reading.isDone()) {
      latest = reading.join();
      reading = CompletableFuture.supplyAsync(() -> read(settled), LagProbe::onOwnThread);
    }
  }

  /** The newest reading, after a short wait for the one under way. */
  public LagReading latest(Duration patience) {
    return reading.copy().completeOnTimeout(latest, patience.toNanos(), NANOSECONDS).join();
  }

  /**
   * Says which of the run's topics someone has deleted, once two readings in a row have shown it.
   */
  public Optional<String> lostTopic() {
    return Optional.ofNullable(lostTopic);
  }

  /** The topics are listed only when a log has no end, or is shorter than it was. */
  private boolean topicSeemsLost(Map<TopicPartition, Long> ends) {
    boolean odd =
        partitions.stream()
            .anyMatch(
                partition ->
                    ends.getOrDefault(partition, -1L) < lastEnds.getOrDefault(partition, 0L));
    lastEnds = ends;
    Optional<String> loss =
        odd || topicSeemsLost
            ? answer(admin.listTopics(new ListTopicsOptions().timeoutMs(TIMEOUT_MILLIS)).listings())
                .flatMap(all -> TopicIds.of(all).loss(names.topics().values(), topicIds))
            : Optional.empty();
    if (topicSeemsLost && loss.isPresent()) {
      lostTopic = loss.get();
    }
    topicSeemsLost = loss.isPresent();
    return topicSeemsLost;
  }

  private static void onOwnThread(Runnable task) {
    Thread thread = new Thread(task, "lag probe");
    thread.setDaemon(true);
    thread.start();
  }

  /** Commits are read before ends, or lag could come out below 0. */
  private LagReading read(long settled) {
    Map<String, KafkaFuture<ConsumerGroupDescription>> described =
        admin
            .describeConsumerGroups(
                names.groups().values(),
                new DescribeConsumerGroupsOptions().timeoutMs(TIMEOUT_MILLIS))
            .describedGroups();
    Map<String, ListConsumerGroupOffsetsSpec> wanted = new HashMap<>();
    names.groups().values().forEach(id -> wanted.put(id, new ListConsumerGroupOffsetsSpec()));
    var offsets =
        admin.listConsumerGroupOffsets(
            wanted, new ListConsumerGroupOffsetsOptions().timeoutMs(TIMEOUT_MILLIS));
    Map<String, Map<TopicPartition, OffsetAndMetadata>> commits = new HashMap<>();
    names
        .groups()
        .forEach(
            (group, id) ->
                answer(offsets.partitionsToOffsetAndMetadata(id))
                    .ifPresent(all -> commits.put(group, all)));
    Set<TopicPartition> uncommitted = new HashSet<>();
    commits.forEach(
        (group, all) ->
            requireNonNull(ofGroup.get(group)).stream()
                .filter(partition -> all.get(partition) == null)
                .forEach(uncommitted::add));
    Map<TopicPartition, Long> starts = offsets(uncommitted, OffsetSpec.earliest());
    double now = clock.getAsDouble();
    Map<TopicPartition, Long> ends = offsets(partitions, OffsetSpec.latest());
    if (topicSeemsLost(ends)) {
      return new LagReading(now, settled, Map.of(), Map.of());
    }
    history.mark(
        now,
        partitions.stream().mapToLong(partition -> ends.getOrDefault(partition, 0L)).toArray());

    Map<String, LagReading.Lag> lags = new HashMap<>();
    commits.forEach(
        (group, all) -> lag(group, all, starts, ends, now).ifPresent(lag -> lags.put(group, lag)));
    Map<String, LagReading.Members> members = new HashMap<>();
    names
        .groups()
        .forEach(
            (group, id) ->
                answer(requireNonNull(described.get(id)))
                    .ifPresent(description -> members.put(group, members(description))));
    return new LagReading(now, settled, lags, members);
  }

  /** Empty if a partition has no leader: its lag is then unknown, not 0. */
  private Optional<LagReading.Lag> lag(
      String group,
      Map<TopicPartition, OffsetAndMetadata> commits,
      Map<TopicPartition, Long> starts,
      Map<TopicPartition, Long> ends,
      double now) {
    List<LagReading.Partition> all = new ArrayList<>();
    double oldest = now;
    for (TopicPartition partition : requireNonNull(ofGroup.get(group))) {
      OffsetAndMetadata commit = commits.get(partition);
      Long committed = commit == null ? starts.get(partition) : Long.valueOf(commit.offset());
      Long end = ends.get(partition);
      if (committed == null || end == null) {
        return Optional.empty();
      }
      all.add(new LagReading.Partition(partition, committed, end));
      if (committed < end) {
        oldest =
            Math.min(oldest, history.arrival(requireNonNull(positions.get(partition)), committed));
      }
    }
    return Optional.of(new LagReading.Lag(all, now - oldest));
  }

  private Map<TopicPartition, Long> offsets(Collection<TopicPartition> of, OffsetSpec which) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    if (!of.isEmpty()) {
      ListOffsetsResult result =
          admin.listOffsets(
              of.stream().collect(toMap(partition -> partition, partition -> which)),
              new ListOffsetsOptions().timeoutMs(TIMEOUT_MILLIS));
      of.forEach(
          partition ->
              answer(result.partitionResult(partition))
                  .ifPresent(info -> offsets.put(partition, info.offset())));
    }
    return offsets;
  }

  private static LagReading.Members members(ConsumerGroupDescription group) {
    Map<TopicPartition, String> owners = new HashMap<>();
    for (MemberDescription member : group.members()) {
      member
          .assignment()
          .topicPartitions()
          .forEach(partition -> owners.put(partition, member.clientId()));
    }
    return new LagReading.Members(
        group.groupState() == GroupState.STABLE, group.members().size(), owners);
  }

  private static <T> Optional<T> answer(KafkaFuture<T> future) {
    try {
      return Optional.of(future.toCompletionStage().toCompletableFuture().join());
    } catch (CompletionException e) {
      LOG.fine(() -> DrillException.rootCause(e));
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
