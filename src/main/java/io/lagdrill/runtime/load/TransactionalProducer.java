package io.lagdrill.runtime.load;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.TransactionSpec;
import io.lagdrill.drill.message.Message;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages in Kafka transactions. A message counts as acknowledged only when its transaction
 * commits.
 *
 * <p>A transaction that is aborted on purpose repeats the messages of the committed one before it,
 * under an origin that is not in the ledger. The real streams therefore have no gaps, and the audit
 * does not look for the aborted messages.
 *
 * <p>After a failure, the messages of the open transaction are unconfirmed. If it cannot be
 * aborted, a new producer with the same transactional id makes the brokers resolve it.
 */
final class TransactionalProducer extends TrackedProducer {
  private static final long MAX_REPEATED_BYTES = 16 * Bytes.MB;

  private record Repeat(String topic, ProducerLedger.StreamLedger streamLedger, Message message) {}

  private final TransactionSpec spec;
  private final List<PendingSend> uncommitted = new ArrayList<>();
  private final List<Repeat> repeats = new ArrayList<>();
  private final int abortedOrigin = ProducerLedger.newOrigin();
  private final IdentityHashMap<ProducerLedger.StreamLedger, Long> abortedSequences =
      new IdentityHashMap<>();
  private double abortsDue = 0.5;
  private long repeatedBytes;
  private long commitDueNanos;
  private boolean needsReconnect;

  TransactionalProducer(
      TransactionSpec spec,
      Map<String, Object> settings,
      ProducerLedger producerLedger,
      Thread sendingThread) {
    super(settings, producerLedger, sendingThread);
    this.spec = spec;
  }

  @Override
  void prepare(List<String> topics) {
    super.prepare(topics);
    withRetries(producer()::initTransactions);
  }

  @Override
  boolean send(
      String topic, ProducerLedger.StreamLedger streamLedger, Message message, long dueNanos) {
    try {
      if (uncommitted.isEmpty()) {
        begin();
      }
      PendingSend pending = offer(topic, streamLedger, message, dueNanos);
      if (pending == null) {
        failTransaction(new KafkaException("the producer's buffer stayed full"));
        return false;
      }
      uncommitted.add(pending);
    } catch (KafkaException e) {
      failTransaction(e);
      return false;
    }
    if (abortsDue + spec.abortsPerCommit() >= 1 && repeatedBytes < MAX_REPEATED_BYTES) {
      repeats.add(new Repeat(topic, streamLedger, message));
      repeatedBytes += message.value().length;
    }
    if (uncommitted.size() >= spec.size()) {
      commit();
    }
    return true;
  }

  /** Ignores the response, because the commit decides the outcome of every message. */
  @Override
  void onResponse(PendingSend pending, @Nullable Exception error) {}

  @Override
  long commitIfDue(boolean idle) {
    if (!uncommitted.isEmpty() && (idle || System.nanoTime() - commitDueNanos >= 0)) {
      commit();
    }
    return uncommitted.isEmpty() ? Long.MAX_VALUE : commitDueNanos - System.nanoTime();
  }

  private void begin() {
    if (needsReconnect) {
      reconnect();
      producer().initTransactions();
      needsReconnect = false;
    }
    producer().beginTransaction();
    commitDueNanos = System.nanoTime() + spec.interval().toNanos();
  }

  private void commit() {
    try {
      withRetries(producer()::commitTransaction);
      uncommitted.forEach(this::acknowledge);
      uncommitted.clear();
      for (abortsDue += spec.abortsPerCommit(); abortsDue >= 1; abortsDue--) {
        repeatAndAbort();
      }
      clearTransaction();
    } catch (KafkaException e) {
      failTransaction(e);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // they are aborted whatever the outcome
  private void repeatAndAbort() {
    producer().beginTransaction();
    long now = System.nanoTime();
    for (Repeat repeat : repeats) {
      long sequence = abortedSequences.merge(repeat.streamLedger, 1L, Long::sum) - 1;
      producer()
          .send(
              record(
                  repeat.topic,
                  repeat.streamLedger.partition,
                  repeat.message,
                  abortedOrigin,
                  sequence,
                  now));
    }
    // An abort discards buffered records, and these must reach the log for consumers to skip.
    producer().flush();
    withRetries(producer()::abortTransaction);
  }

  private void failTransaction(KafkaException error) {
    uncommitted.forEach(pending -> producerLedger.recordFailure(error));
    clearTransaction();
    if (error instanceof AuthorizationException
        || error.getCause() instanceof AuthorizationException) {
      throw new DrillException("cannot send in a transaction", error);
    }
    try {
      producer().abortTransaction();
    } catch (KafkaException | IllegalStateException cannotAbort) {
      needsReconnect = true;
    }
  }

  private void clearTransaction() {
    uncommitted.clear();
    repeats.clear();
    repeatedBytes = 0;
  }
}
