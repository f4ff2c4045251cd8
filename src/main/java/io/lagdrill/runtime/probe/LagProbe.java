package io.lagdrill.runtime.probe;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.toMap;

import io.lagdrill.core.DaemonThreads;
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
  private final Map<TopicPartition, Integer> partitionIndexes = new HashMap<>();
  private final Map<String, List<TopicPartition>> partitionsByGroup = new LinkedHashMap<>();
  private final OffsetHistory history;
  private final DoubleSupplier clock;
  private CompletableFuture<LagReading> pendingReading =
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
    partitions.forEach(partition -> partitionIndexes.put(partition, partitionIndexes.size()));
    drill
        .groups()
        .keySet()
        .forEach(group ->
            partitionsByGroup.put(group, TopicPartitions.of(drill, names, drill.topicsOf(group))));
    history = new OffsetHistory(partitions.size());
    admin = kafka.admin();
  }

  /**
   * Starts a reading, unless the previous one is still in progress.
   *
   * @param settledSends how many sends have completed so far
   */
  public void startReading(long settledSends) {
    if (pendingReading.isDone()) {
      latest = pendingReading.join();
      pendingReading =
          CompletableFuture.supplyAsync(
              () -> read(settledSends), DaemonThreads.oneForEachTask("lag probe"));
    }
  }

  /** Returns the newest reading, after waiting up to {@code timeout} for one in progress. */
  public LagReading latest(Duration timeout) {
    return pendingReading.copy().completeOnTimeout(latest, timeout.toNanos(), NANOSECONDS).join();
  }

  /**
   * Returns a message that names a deleted topic of the run, once two readings in a row show it.
   */
  public Optional<String> lostTopic() {
    return Optional.ofNullable(lostTopic);
  }

  /** Checks for a deleted topic. It lists topics only if an end offset is missing or went back. */
  private boolean checkForLostTopic(Map<TopicPartition, Long> ends) {
    boolean endsWentBack =
        partitions.stream()
            .anyMatch(partition ->
                ends.getOrDefault(partition, -1L) < lastEnds.getOrDefault(partition, 0L));
    lastEnds = ends;
    Optional<String> loss =
        endsWentBack || topicSeemsLost
            ? resultOf(
                    admin.listTopics(new ListTopicsOptions().timeoutMs(TIMEOUT_MILLIS)).listings())
                .flatMap(all -> TopicIds.of(all).describeDeleted(names.topics().values(), topicIds))
            : Optional.empty();
    if (topicSeemsLost && loss.isPresent()) {
      lostTopic = loss.get();
    }
    topicSeemsLost = loss.isPresent();
    return topicSeemsLost;
  }

  /** Reads committed offsets before end offsets, because otherwise lag could be negative. */
  private LagReading read(long settledSends) {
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
        .forEach((group, id) ->
            resultOf(offsets.partitionsToOffsetAndMetadata(id))
                .ifPresent(all -> commits.put(group, all)));
    Set<TopicPartition> uncommitted = new HashSet<>();
    commits.forEach((group, all) ->
        requireNonNull(partitionsByGroup.get(group)).stream()
            .filter(partition -> all.get(partition) == null)
            .forEach(uncommitted::add));
    Map<TopicPartition, Long> starts = offsets(uncommitted, OffsetSpec.earliest());
    double now = clock.getAsDouble();
    Map<TopicPartition, Long> ends = offsets(partitions, OffsetSpec.latest());
    if (checkForLostTopic(ends)) {
      return new LagReading(now, settledSends, Map.of(), Map.of());
    }
    history.add(
        now,
        partitions.stream().mapToLong(partition -> ends.getOrDefault(partition, 0L)).toArray());

    Map<String, LagReading.Lag> lags = new HashMap<>();
    commits.forEach(
        (group, all) -> lag(group, all, starts, ends, now).ifPresent(lag -> lags.put(group, lag)));
    Map<String, LagReading.Members> members = new HashMap<>();
    names
        .groups()
        .forEach((group, id) ->
            resultOf(requireNonNull(described.get(id)))
                .ifPresent(description -> members.put(group, members(description))));
    return new LagReading(now, settledSends, lags, members);
  }

  /**
   * Returns a group's lag, or empty if a partition has no leader: its lag is then unknown, not 0.
   */
  private Optional<LagReading.Lag> lag(
      String group,
      Map<TopicPartition, OffsetAndMetadata> commits,
      Map<TopicPartition, Long> starts,
      Map<TopicPartition, Long> ends,
      double now) {
    List<LagReading.Partition> all = new ArrayList<>();
    double oldest = now;
    for (TopicPartition partition : requireNonNull(partitionsByGroup.get(group))) {
      OffsetAndMetadata commit = commits.get(partition);
      Long committed = commit == null ? starts.get(partition) : Long.valueOf(commit.offset());
      Long end = ends.get(partition);
      if (committed == null || end == null) {
        return Optional.empty();
      }
      all.add(new LagReading.Partition(partition, committed, end));
      if (committed < end) {
        oldest =
            Math.min(
                oldest,
                history.arrivalTime(requireNonNull(partitionIndexes.get(partition)), committed));
      }
    }
    return Optional.of(new LagReading.Lag(all, now - oldest));
  }

  private Map<TopicPartition, Long> offsets(Collection<TopicPartition> wanted, OffsetSpec spec) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    if (!wanted.isEmpty()) {
      ListOffsetsResult result =
          admin.listOffsets(
              wanted.stream().collect(toMap(partition -> partition, partition -> spec)),
              new ListOffsetsOptions().timeoutMs(TIMEOUT_MILLIS));
      wanted.forEach(partition ->
          resultOf(result.partitionResult(partition))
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

  private static <T> Optional<T> resultOf(KafkaFuture<T> future) {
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
