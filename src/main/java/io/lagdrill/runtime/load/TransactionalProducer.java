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
 * Sends in transactions. A message is acknowledged when its transaction commits, not before.
 *
 * <p>An aborted transaction repeats the messages of the committed one before it, under an origin
 * that the ledger never hears of. So the streams stay dense, and no audit looks for those messages.
 *
 * <p>After a failure, the messages of the open transaction are unconfirmed. If it cannot be
 * aborted, a new producer with the same id has the brokers settle it.
 */
final class TransactionalProducer extends TrackedProducer {
  private static final long MOST_BYTES_REPEATED = 16 * Bytes.MB;

  private record Repeat(String topic, ProducerLedger.StreamLedger streamLedger, Message message) {}

  private final TransactionSpec spec;
  private final List<PendingSend> open = new ArrayList<>();
  private final List<Repeat> repeats = new ArrayList<>();
  private final int abortedOrigin = ProducerLedger.newOrigin();
  private final IdentityHashMap<ProducerLedger.StreamLedger, Long> aborted =
      new IdentityHashMap<>();
  private double abortsOwed = 0.5;
  private long repeatedBytes;
  private long endNanos;
  private boolean spent;

  TransactionalProducer(
      TransactionSpec spec,
      Map<String, Object> settings,
      ProducerLedger producerLedger,
      Thread sending) {
    super(settings, producerLedger, sending);
    this.spec = spec;
  }

  @Override
  void prepare(List<String> topics) {
    super.prepare(topics);
    patiently(producer()::initTransactions);
  }

  @Override
  boolean send(
      String topic, ProducerLedger.StreamLedger streamLedger, Message message, long dueNanos) {
    try {
      if (open.isEmpty()) {
        begin();
      }
      PendingSend pending = offer(topic, streamLedger, message, dueNanos);
      if (pending == null) {
        giveUp(new KafkaException("the producer's buffer stayed full"));
        return false;
      }
      open.add(pending);
    } catch (KafkaException e) {
      giveUp(e);
      return false;
    }
    if (abortsOwed + spec.abortsPerCommit() >= 1 && repeatedBytes < MOST_BYTES_REPEATED) {
      repeats.add(new Repeat(topic, streamLedger, message));
      repeatedBytes += message.value().length;
    }
    if (open.size() >= spec.size()) {
      commit();
    }
    return true;
  }

  /** The commit answers for all messages. */
  @Override
  void answered(PendingSend pending, @Nullable Exception error) {}

  @Override
  long tend(boolean last) {
    if (!open.isEmpty() && (last || System.nanoTime() - endNanos >= 0)) {
      commit();
    }
    return open.isEmpty() ? Long.MAX_VALUE : endNanos - System.nanoTime();
  }

  private void begin() {
    if (spent) {
      reconnect();
      producer().initTransactions();
      spent = false;
    }
    producer().beginTransaction();
    endNanos = System.nanoTime() + spec.interval().toNanos();
  }

  private void commit() {
    try {
      patiently(producer()::commitTransaction);
      open.forEach(this::acknowledge);
      open.clear();
      for (abortsOwed += spec.abortsPerCommit(); abortsOwed >= 1; abortsOwed--) {
        repeatAndAbort();
      }
      forget();
    } catch (KafkaException e) {
      giveUp(e);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // whatever becomes of them, they are aborted
  private void repeatAndAbort() {
    producer().beginTransaction();
    long now = System.nanoTime();
    for (Repeat repeat : repeats) {
      long sequence = aborted.merge(repeat.streamLedger, 1L, Long::sum) - 1;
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
    // An abort would drop what is still in the buffer, and the consumers are to meet it in the log.
    producer().flush();
    patiently(producer()::abortTransaction);
  }

  private void giveUp(KafkaException error) {
    open.forEach(pending -> producerLedger.doubt(error));
    forget();
    if (error instanceof AuthorizationException
        || error.getCause() instanceof AuthorizationException) {
      throw new DrillException("cannot send in a transaction", error);
    }
    try {
      producer().abortTransaction();
    } catch (KafkaException | IllegalStateException cannotAbort) {
      spent = true;
    }
  }

  private void forget() {
    open.clear();
    repeats.clear();
    repeatedBytes = 0;
  }
}
