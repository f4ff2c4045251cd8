package io.lagdrill.report.text;

import static io.lagdrill.core.unit.HumanFormat.bytes;
import static io.lagdrill.core.unit.HumanFormat.count;
import static io.lagdrill.core.unit.HumanFormat.countOf;
import static io.lagdrill.core.unit.HumanFormat.exact;
import static io.lagdrill.core.unit.HumanFormat.percent;
import static io.lagdrill.core.unit.HumanFormat.rate;
import static io.lagdrill.core.unit.HumanFormat.seconds;
import static io.lagdrill.core.unit.HumanFormat.wholeSeconds;
import static java.util.stream.Collectors.joining;

import io.lagdrill.analysis.risk.MissingEvidence;
import io.lagdrill.analysis.risk.Risk;
import io.lagdrill.analysis.risk.RiskEvidence;
import io.lagdrill.analysis.run.UnexplainedStall;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/** Puts risks into words: a title for each risk, and evidence and advice for each of its cases. */
public final class RiskText {
  private static final int MAX_LISTED_CASES = 3;

  /** The evidence is a clause, and the advice is one or more sentences. */
  private record Wording(String evidence, String advice) {}

  private RiskText() {}

  /** Returns what a risk means, in a few words. */
  public static String title(Risk risk) {
    return switch (risk.id()) {
      case CANARY_HARMED -> "The servers' other users were slow during the recovery";
      case DATABASE_BOUND -> "The database holds the recovery back";
      case LOCK_CONTENTION -> "Writes wait for each other's locks";
      case SLOWS_WITH_SIZE -> "Writes slow down as the tables grow";
      case REJECTIONS -> "The database rejects messages";
      case NO_OP_WRITES -> "Many statements change nothing";
      case BROKER_QUOTA -> "A broker's quota holds the clients back";
      case UNEXPLAINED_STALL -> "The drain stood still, and nothing shows why";
      case POOL_EXHAUSTED -> "Consumers wait for connections";
      case DISK_BOUND -> "A broker's disk is saturated";
      case REBALANCE_STORM -> "A group keeps rebalancing";
      case SLOW_POLL -> "A poll's records take most of the poll interval";
      case FETCH_STARVED -> "Fetches are too small for the messages";
      case GC_PRESSURE -> "The clients spend their time collecting garbage";
      case IDLE_CONSUMERS -> "Some consumers have nothing to read";
      case UNEVEN_ASSIGNMENT -> "Partitions are spread unevenly over the consumers";
      case HOT_PARTITION -> "One partition holds far more than its share";
      case LEADER_SKEW -> "One broker leads most of the traffic";
      case REPLICAS_BEHIND -> "Replicas fall behind";
      case SWAPPING -> "A broker's host uses swap";
      case HOST_LIMITS -> "A broker's host limits are tight";
      case SMALL_BATCHES -> "Producers send small batches";
      case RETENTION_RISK -> "Retention can delete the backlog unread";
      case WARM_CACHE -> "The backlog was read from memory";
      case CLIENT_BOUND -> "lagdrill's own CPU limited the rate";
      case WEAK_RIG -> "This rig is not representative of production";
    };
  }

  /** Returns the figures of a risk's worst cases, as a clause for each. */
  public static String evidence(Risk risk) {
    int unlisted = risk.cases().size() - MAX_LISTED_CASES;
    return risk.cases().stream()
            .limit(MAX_LISTED_CASES)
            .map(RiskText::wording)
            .map(Wording::evidence)
            .collect(joining("; "))
        + (unlisted > 0 ? "; and " + unlisted + " more" : "");
  }

  /** Returns what to change for the worst case of a risk. */
  public static String advice(Risk risk) {
    return wording(risk.cases().getFirst()).advice();
  }

  /** Returns why a risk could not be checked. */
  public static String missing(MissingEvidence missing) {
    String subject = missing.subject();
    return switch (missing.kind()) {
      case SIGNAL -> "no reading of " + subject;
      case RECOVERY -> "no recovery to judge by";
      case GROUP_WRITES -> subject + " wrote nothing";
      case GROUP_MESSAGES -> subject + " drained nothing";
      case GROUP_RATE -> "the full drain rate of " + subject + " was not measured";
      case GROUP_ASSIGNMENT -> "the partition assignment of " + subject + " was never seen";
      case ENOUGH_MESSAGES -> "too few messages";
      case LEADERS -> "too few messages, or the leaders could not be read";
      case BATCHES -> "no batches were sent";
      case OPEN_FILES_LIMIT ->
          "the brokers' limit of open files could not be read; metrics.jmx gives it";
      case RETENTION -> "the topics' retention could not be read";
      case CANARY -> "the drill has no canaries";
      case AUDIT -> "no audit has counted that for " + subject;
      case ENVIRONMENT -> "the servers' configuration was never read";
    };
  }

  private static Wording wording(RiskEvidence evidence) {
    return switch (evidence) {
      case RiskEvidence.CanaryHarmed it ->
          new Wording(HarmText.evidence(it.canary()), HarmText.advice(it.canary()));
      case RiskEvidence.DatabaseBound it -> databaseBound(it);
      case RiskEvidence.LockContention it -> lockContention(it);
      case RiskEvidence.SlowsWithSize it ->
          new Wording(
              LimitText.slowdown(it.group(), it.curve().slowdown()),
              AdviceText.forSlowdown(it.group(), it.curve()));
      case RiskEvidence.Rejections it -> rejections(it);
      case RiskEvidence.NoOpWrites it -> noOpWrites(it);
      case RiskEvidence.BrokerQuota it -> brokerQuota(it);
      case RiskEvidence.Stalled it -> stalled(it);
      case RiskEvidence.PoolExhausted it -> poolExhausted(it);
      case RiskEvidence.RebalanceStorm it -> rebalanceStorm(it);
      case RiskEvidence.SlowPoll it -> slowPoll(it);
      case RiskEvidence.FetchStarved it -> fetchStarved(it);
      case RiskEvidence.IdleConsumers it -> idleConsumers(it);
      case RiskEvidence.UnevenAssignment it -> unevenAssignment(it);
      case RiskEvidence.HotPartition it -> hotPartition(it);
      case RiskEvidence.LeaderSkew it -> leaderSkew(it);
      case RiskEvidence.DiskBound it -> diskBound(it);
      case RiskEvidence.ReplicasBehind it -> replicasBehind(it);
      case RiskEvidence.Swapping it -> swapping(it);
      case RiskEvidence.FewOpenFiles it -> fewOpenFiles(it);
      case RiskEvidence.ManyReplicas it -> manyReplicas(it);
      case RiskEvidence.SmallBatches it -> smallBatches(it);
      case RiskEvidence.DeletedUnread it -> deletedUnread(it);
      case RiskEvidence.ShortRetention it -> shortRetention(it);
      case RiskEvidence.GcPressure it -> gcPressure(it);
      case RiskEvidence.ClientBound it -> clientBound(it);
      case RiskEvidence.FewDiskReads it -> fewDiskReads(it);
      case RiskEvidence.BacklogFitsInMemory it -> backlogFitsInMemory(it);
      case RiskEvidence.WeakEnvironment it -> weakEnvironment(it);
    };
  }

  private static Wording databaseBound(RiskEvidence.DatabaseBound it) {
    String consequence =
        it.budgetShare().isPresent()
            ? "taking %s of its budget".formatted(percent(it.budgetShare().getAsDouble()))
            : "against normal traffic of " + rate(it.normalRate());

    return new Wording(
        "%s spent %s of its time in writes and drained %s, %s"
            .formatted(it.group(), percent(it.writeShare()), rate(it.rate()), consequence),
        AdviceText.forDatabase(it.group(), it.batching(), it.batch()));
  }

  private static Wording lockContention(RiskEvidence.LockContention it) {
    return new Wording(
        "%s spent %s of its time waiting for %s%s"
            .formatted(
                it.group(),
                percent(it.share()),
                LimitText.lock(it.group(), it.lock()),
                it.deadlocks() == 0 ? "" : ", and ran into " + countOf(it.deadlocks(), "deadlock")),
        AdviceText.forLocks(it.group(), it.deadlocks() > 0, it.lock()));
  }

  private static Wording rejections(RiskEvidence.Rejections it) {
    return new Wording(
        AuditText.rejected(it.group(), it.messages(), it.share(), it.failure()),
        "Make the messages fit the tables' constraints, because a rejected message does not cost"
            + " what a stored one does. If production rejects as many, say so with an expectation"
            + " on `rejected`.");
  }

  private static Wording noOpWrites(RiskEvidence.NoOpWrites it) {
    return new Wording(
        "%s of the statements of %s changed no row (%s)"
            .formatted(AuditText.percent(it.share()), it.group(), exact(it.statements())),
        "A statement that writes nothing is fast, so the rates are too high unless production's do"
            + " the same. Give the messages fresh ids, such as {{uuid}}, or fill the tables that"
            + " they update.");
  }

  private static Wording brokerQuota(RiskEvidence.BrokerQuota it) {
    String group = it.group();
    return new Wording(
        "the brokers throttled %s for %s of %s"
            .formatted(
                group == null ? "the producers" : "the consumers of " + group,
                percent(it.share()),
                wholeSeconds(it.seconds())),
        AdviceText.forQuota(group == null ? "producer_byte_rate" : "consumer_byte_rate"));
  }

  private static Wording stalled(RiskEvidence.Stalled it) {
    UnexplainedStall stall = it.stall();
    return new Wording(
        "%s drained nothing for %s between %s and %s of the run, while %s"
            .formatted(
                it.group(),
                wholeSeconds(stall.seconds()),
                wholeSeconds(stall.from()),
                wholeSeconds(stall.to()),
                stall.inWrites()
                    ? "its writes hung and Postgres showed no wait"
                    : "no messages arrived"),
        "No fault, guard, quota, lock or rebalance accounts for it, so it is left out of the rates"
            + " and the forecasts. Read clients.log and the servers' logs for that time, and check"
            + " the network between them.");
  }

  private static Wording poolExhausted(RiskEvidence.PoolExhausted it) {
    return new Wording(
        "%s waited up to %s for its pool of %s, with long waits in %s of the run"
            .formatted(
                it.group(),
                seconds(it.maxWaitSeconds()),
                countOf(it.pool(), "connection"),
                countOf(it.seconds(), "second")),
        "Raise sink.pool of %s from %d to %d, and back off after a failed write instead of retrying at once."
            .formatted(it.group(), it.pool(), it.suggestedPool()));
  }

  private static Wording rebalanceStorm(RiskEvidence.RebalanceStorm it) {
    return new Wording(
        "%s had %d unplanned rebalances in %s"
            .formatted(it.group(), it.rebalances(), seconds(it.runSeconds())),
        "Raise session.timeout.ms to %d, keep blocking calls out of the poll loop, and use a cooperative assignor."
            .formatted(it.suggestedSessionMillis()));
  }

  private static Wording slowPoll(RiskEvidence.SlowPoll it) {
    return new Wording(
        "%s needs %s for a poll of %.0f records, and max.poll.interval.ms allows %s"
            .formatted(
                it.group(), seconds(it.pollSeconds()), it.records(), seconds(it.intervalSeconds())),
        "Lower max.poll.records to %d, or raise max.poll.interval.ms to %d: a consumer that works in its poll loop would be evicted."
            .formatted(it.suggestedRecords(), it.suggestedIntervalMillis()));
  }

  private static Wording fetchStarved(RiskEvidence.FetchStarved it) {
    long messages = Math.max(1, (long) (it.fetchBytes() / it.messageBytes()));
    return new Wording(
        "%s fetches %s at a time, which holds %s of %s, and its consumers were idle %s of the time"
            .formatted(
                it.group(),
                bytes(it.fetchBytes()),
                countOf(messages, "message"),
                bytes(it.messageBytes()),
                percent(it.idleShare())),
        "Raise max.partition.fetch.bytes to %d and fetch.max.bytes to %d, in step with the brokers' message limit."
            .formatted(it.suggestedPartitionBytes(), it.suggestedFetchBytes()));
  }

  private static Wording idleConsumers(RiskEvidence.IdleConsumers it) {
    return new Wording(
        "%s has %d consumers for %s, which leaves %d idle"
            .formatted(
                it.group(),
                it.consumers(),
                countOf(it.partitions(), "partition"),
                it.consumers() - it.partitions()),
        "Run %s with %s, or give its topics %d partitions."
            .formatted(it.group(), countOf(it.partitions(), "consumer"), it.consumers()));
  }

  private static Wording unevenAssignment(RiskEvidence.UnevenAssignment it) {
    return new Wording(
        "the busiest consumer of %s holds %d of %d partitions where %s would be even, and the group has to wait for that consumer"
            .formatted(it.group(), it.maxHeld(), it.partitions(), count(it.evenHeld())),
        it.suggestedConsumers().isPresent()
            ? "Run %s with %d consumers, which divides its %d partitions."
                .formatted(it.group(), it.suggestedConsumers().getAsInt(), it.partitions())
            : "Set partition.assignment.strategy of %s to CooperativeStickyAssignor: range gives every topic's spare partitions to the same consumers."
                .formatted(it.group()));
  }

  private static Wording hotPartition(RiskEvidence.HotPartition it) {
    return new Wording(
        "partition %d of %s got %s of its messages, where %s would be even"
            .formatted(
                it.partition(), it.topic(), percent(it.share()), percent(1.0 / it.partitions())),
        AdviceText.forHotPartition(it.topic()));
  }

  private static Wording leaderSkew(RiskEvidence.LeaderSkew it) {
    return new Wording(
        "broker %d led %s of the messages, where %s would be even over %d brokers"
            .formatted(it.broker(), percent(it.share()), percent(1.0 / it.brokers()), it.brokers()),
        "Give the busy topics a multiple of %d partitions, elect preferred leaders, and reassign partitions if that is not enough."
            .formatted(it.brokers()));
  }

  private static Wording diskBound(RiskEvidence.DiskBound it) {
    OptionalDouble usual = it.usualAwaitSeconds();
    return new Wording(
        "broker.io_util was over 90%% for %s, with await at %s%s"
            .formatted(
                wholeSeconds(it.seconds()),
                seconds(it.awaitSeconds()),
                usual.isPresent() ? " against " + seconds(usual.getAsDouble()) + " otherwise" : ""),
        (it.compressed() ? "Add" : "Set compression.type to lz4 or zstd, then add")
            + " brokers or faster disks, and shorten retention.");
  }

  private static Wording replicasBehind(RiskEvidence.ReplicasBehind it) {
    return new Wording(
        "up to %s had a replica out of sync, for %s in all%s"
            .formatted(
                countOf(it.partitions(), "partition"),
                wholeSeconds(it.seconds()),
                it.sendsFailed() ? ", and some sends failed" : ""),
        "Check the disk and network of the broker that lags, raise num.replica.fetchers, and spread"
            + " the load over more brokers.");
  }

  private static Wording swapping(RiskEvidence.Swapping it) {
    OptionalDouble growth = it.growthBytes();
    return new Wording(
        "%s of swap was in use, %s"
            .formatted(
                bytes(it.bytes()),
                growth.isPresent()
                    ? bytes(growth.getAsDouble()) + " of it taken during the drill"
                    : "and did not grow"),
        "Set vm.swappiness=1, and keep the broker's heap near 6GB so that the rest of the memory is"
            + " page cache.");
  }

  private static Wording fewOpenFiles(RiskEvidence.FewOpenFiles it) {
    return new Wording(
        "a broker may open %s files, and a backlog keeps many segments open"
            .formatted(exact(it.limit())),
        "Raise the brokers' limit of open files to 100,000 or more (LimitNOFILE under systemd).");
  }

  private static Wording manyReplicas(RiskEvidence.ManyReplicas it) {
    return new Wording(
        "a broker holds %s replicas".formatted(exact(it.replicas())),
        "Keep each broker under 4,000 replicas, with fewer partitions or more brokers.");
  }

  private static Wording smallBatches(RiskEvidence.SmallBatches it) {
    return new Wording(
        "at %s, a typical batch held %s where batch.size allows %s"
            .formatted(rate(it.rate()), bytes(it.batchBytes()), bytes(it.maxBatchBytes())),
        "Raise linger.ms to %d and compress with lz4: fewer, fuller requests cost the brokers less."
            .formatted(it.suggestedLingerMillis()));
  }

  private static Wording deletedUnread(RiskEvidence.DeletedUnread it) {
    return new Wording(
        "%s messages were deleted before %s read them".formatted(exact(it.messages()), it.group()),
        retentionAdvice(it.topic(), it.suggestedRetentionMillis()));
  }

  private static Wording shortRetention(RiskEvidence.ShortRetention it) {
    return new Wording(
        "the backlog of %s amounts to %s of normal traffic, and %s retains %s"
            .formatted(
                it.group(),
                seconds(it.backlogSeconds()),
                it.topic(),
                seconds(it.retentionSeconds())),
        retentionAdvice(it.topic(), it.suggestedRetentionMillis()));
  }

  private static String retentionAdvice(String topic, long millis) {
    return "Raise retention.ms of %s to %d or more, with retention.bytes to match, or drain sooner."
        .formatted(topic, millis);
  }

  private static Wording gcPressure(RiskEvidence.GcPressure it) {
    OptionalLong heap = it.suggestedHeapGb();
    return new Wording(
        "garbage collection took %s of the time in %s".formatted(percent(it.share()), it.phase()),
        "Give the clients more heap%s, or lower max.poll.records and the fetch sizes."
            .formatted(
                heap.isPresent() ? " (LAGDRILL_JAVA_OPTS=-Xmx" + heap.getAsLong() + "g)" : ""));
  }

  private static Wording clientBound(RiskEvidence.ClientBound it) {
    return new Wording(
        "lagdrill used %s of its machine's processors while %s"
            .formatted(
                percent(it.cpuShare()),
                it.group() == null ? "the load fell short" : it.group() + " drained"),
        AdviceText.FOR_CLIENT);
  }

  private static Wording fewDiskReads(RiskEvidence.FewDiskReads it) {
    return new Wording(
        "a broker served about %s of backlog and read %s from its disk"
            .formatted(bytes(it.servedBytes()), bytes(it.readBytes())),
        warmCacheAdvice(it.suggestedBacklog()));
  }

  private static Wording backlogFitsInMemory(RiskEvidence.BacklogFitsInMemory it) {
    return new Wording(
        "a broker held %s of backlog, which fits in its %s of memory"
            .formatted(bytes(it.heldBytes()), bytes((double) it.memoryBytes())),
        warmCacheAdvice(it.suggestedBacklog()));
  }

  private static String warmCacheAdvice(OptionalDouble backlog) {
    return "A long outage is read from disk, which is slower. Set the recovery's `cold`, or drill a backlog larger than the brokers' memory%s."
        .formatted(
            backlog.isPresent()
                ? ": about " + count(backlog.getAsDouble()) + " messages here"
                : "");
  }

  private static Wording weakEnvironment(RiskEvidence.WeakEnvironment it) {
    return new Wording(
        "the rig has " + it.facts().describe(),
        "Before planning from these figures, drill on 3 or more brokers of at least half"
            + " production's size, with 3 replicas, acks=all, a durable Postgres, and the clients"
            + " on other machines.");
  }
}
