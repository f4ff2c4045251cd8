package io.lagdrill.runtime.load;

import io.lagdrill.core.MonotonicClock;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.RecordOverhead;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.mask.MirrorCopier;
import io.lagdrill.drill.message.IdSpace;
import io.lagdrill.drill.message.Message;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.runtime.source.KeySelector;
import io.lagdrill.runtime.source.MirrorReader;
import io.lagdrill.runtime.source.MirrorSource;
import io.lagdrill.runtime.source.SourceDecoder;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Copies one source topic as it is written. The ordered rate, as a multiple of the topic's normal
 * one, is the mirror's level. Below 1 it takes fewer keys, and above 1 it sends each message that
 * often.
 */
final class MirrorLoop extends ProducerLoop {
  private static final long IDLE_NANOS = 50_000_000;

  /**
   * The rest of a poll's records are dropped after this time, so that the loop can follow orders.
   */
  private static final long MAX_PASS_NANOS = 2_000_000_000;

  private static final long QUIET_NANOS = 10_000_000_000L;

  /** A rate of {@code max} is taken as this many messages a second. */
  private static final double MAX_PER_SECOND = 1_000_000;

  private static final int MAX_NOTICES = 10;

  private final String topic;
  private final String source;
  private final double normalPerSecond;
  private final int maxMessageBytes;
  private final MirrorReader reader;
  private final KeySelector keys;
  private final SourceDecoder decoder;
  private final Function<Secret, MirrorCopier> copiers;
  private final Set<String> secrets;
  private final PartitionSelector selector;
  private final Set<String> notices = new CopyOnWriteArraySet<>();
  private volatile long shortfall;

  // Only the sending thread uses these fields.
  private final MirrorPace pace = new MirrorPace(System.nanoTime());
  private @Nullable MirrorCopier copier;
  private double partitionShare;
  private double copiesDue;
  private long lastRecordNanos;

  MirrorLoop(Setup setup, MirrorSource mirror, TopicFormats formats, IdSpace ids) {
    Workload workload = setup.workload();
    super(setup, "mirror-" + workload.topicNames().indexOf(mirror.name()));
    topic = mirror.name();
    source = mirror.decoded().tail().topic();
    normalPerSecond = workload.normalPerSecond(topic);
    maxMessageBytes =
        (int) Math.max(workload.largestBytes(topic), Bytes.MB - 2L * RecordOverhead.IN_OWN_BATCH);
    keys = mirror.selectKeys();
    decoder = mirror.decoded().decoder();
    MirrorCopier.Source learned = mirror.learned();
    copiers = secret -> new MirrorCopier(topic, workload, learned, formats, ids, secret);
    secrets = mirror.kafka().secrets();
    reader = new MirrorReader(mirror, keys);
    selector = open(topic, 0);
  }

  @Override
  long shortfall() {
    return shortfall;
  }

  @Override
  Set<String> notices() {
    return Set.copyOf(notices);
  }

  private void notice(String text) {
    if (notices.size() < MAX_NOTICES) {
      notices.add("the mirror of " + source + " " + SecretRedactor.redact(text, secrets));
    }
  }

  /** Returns the rate that is ordered for this topic over all processes. */
  private double orderedPerSecond() {
    LoadOrder order = sendQuota.order();
    LoadShare share = sendQuota.share();
    double topicShare = order.shares().getOrDefault(topic, 0.0);
    return halted || topicShare == 0 || share.to() <= share.from() || share.maskSecret() == null
        ? 0
        : Math.min(MAX_PER_SECOND, order.highestRate() * topicShare / (share.to() - share.from()));
  }

  @Override
  void run() {
    try (reader) {
      while (!halted) {
        try {
          pass();
        } catch (KafkaException e) {
          notice("cannot read its source: " + DrillException.rootCause(e));
          LockSupport.parkNanos(IDLE_NANOS);
        }
      }
    }
    trackedProducer.commitIfDue(true);
  }

  private void pass() {
    long start = System.nanoTime();
    LoadShare share = sendQuota.share();
    double perSecond = orderedPerSecond();
    advance();
    partitionShare = perSecond == 0 ? reader.follow(0, 0) : reader.follow(share.from(), share.to());
    trackedProducer.commitIfDue(partitionShare == 0 || sendQuota.isUsedUp());
    if (partitionShare == 0) {
      lastRecordNanos = start;
      LockSupport.parkNanos(IDLE_NANOS);
      return;
    }
    if (copier == null) {
      copier = copiers.apply(Objects.requireNonNull(share.maskSecret()));
    }
    double level = perSecond / normalPerSecond;
    boolean late = false;
    for (ConsumerRecord<byte[], byte[]> record : reader.poll()) {
      lastRecordNanos = start;
      if (record.serializedValueSize() <= 0) {
        notice("leaves out tombstones and empty values");
      } else if (!late && keys.takes(record, level)) {
        copiesDue += Math.max(1, level);
        late = !sendCopies(copier, record, start + MAX_PASS_NANOS);
      }
    }
    if ((reader.skipIfBehind() || late) && Double.isFinite(sendQuota.order().perSecond())) {
      notice("could not keep up, and has skipped messages");
    }
    if (start - lastRecordNanos > QUIET_NANOS) {
      notice(
          "has had no message for "
              + HumanFormat.seconds(QUIET_NANOS / 1e9)
              + "; its source is quiet or away, which counts as shortfall");
    }
  }

  private void advance() {
    boolean scheduled = Double.isFinite(sendQuota.order().perSecond()) && !sendQuota.isUsedUp();
    pace.advance(System.nanoTime(), orderedPerSecond() * partitionShare, scheduled);
    shortfall = pace.shortfall();
  }

  /** Sends the copies that are due of one record, and returns false if the deadline came first. */
  private boolean sendCopies(
      MirrorCopier masking, ConsumerRecord<byte[], byte[]> record, long deadlineNanos) {
    int copies = (int) copiesDue;
    copiesDue -= copies;
    try {
      DecodedMessage original = decoder.decode(record);
      for (int copy = 0; copy < copies && orderedPerSecond() > 0 && !sendQuota.isUsedUp(); copy++) {
        if (!awaitAllowance(deadlineNanos)) {
          return false;
        }
        long now = System.nanoTime();
        send(masking.copy(original, copy, MonotonicClock.millis(now)), now);
      }
    } catch (FormatException e) {
      notice("leaves out messages that it cannot mask: " + e.reason());
    } catch (UsageException e) {
      notice("leaves out messages whose schema it cannot get: " + e.getMessage());
    }
    return true;
  }

  private boolean awaitAllowance(long deadlineNanos) {
    for (advance(); !pace.allows() && !halted && System.nanoTime() < deadlineNanos; advance()) {
      LockSupport.parkNanos(1_000_000);
    }
    return pace.allows() && System.nanoTime() < deadlineNanos;
  }

  private void send(Message message, long nowNanos) {
    if (message.bytes() > maxMessageBytes) {
      notice("leaves out messages over " + HumanFormat.bytes(maxMessageBytes));
    } else if (sendQuota.claim(1) == 1) {
      if (trackedProducer.send(
          selector.topic, selector.next(message.key(), sendQuota, 0), message, nowNanos)) {
        pace.recordSent();
      } else {
        sendQuota.release(1);
      }
    }
  }
}
