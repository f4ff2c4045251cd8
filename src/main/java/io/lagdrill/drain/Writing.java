package io.lagdrill.drain;

import static java.util.Objects.requireNonNull;

import io.lagdrill.protocol.GroupOrder;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.unit.Seconds;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;

/**
 * A consumer's second thread: does its work and its writes, so that polling never waits on them.
 */
final class Writing {

  private static final long IDLE_MILLIS = 200;

  private static final double LONGEST_WORK_SECONDS = 0.1;

  private final Team team;
  private final Inbox inbox;
  private final Mood mood;

  Writing(Team team, Inbox inbox, Mood mood) {
    this.team = team;
    this.inbox = inbox;
    this.mood = mood;
  }

  void run() throws InterruptedException {
    while (!mood.leaving()) {
      inbox.awaitWork(team.running(), IDLE_MILLIS);
      boolean fine = readCheckpoints(inbox.unread());
      if (team.store == null) {
        inbox.packed().forEach(chunk -> chunk.unpack(team.meter));
      }
      Batch batch = inbox.peek(rowsInABatch(), team.spec.sink().transactionBytes());
      if (fine && team.running() && !batch.slices().isEmpty()) {
        process(batch);
      } else if (!fine) {
        mood.nap(team.backoff.toNanos());
      }
    }
  }

  private boolean readCheckpoints(List<Claim> claims) {
    Team.Store store = team.store;
    if (claims.isEmpty() || store == null) {
      return true;
    }
    Optional<Map<TopicPartition, Checkpoint>> read =
        store
            .database()
            .attempt(
                connection -> {
                  Map<TopicPartition, Checkpoint> all = store.checkpoints().read(connection);
                  connection.commit();
                  return all;
                });
    read.ifPresent(
        all ->
            claims.forEach(
                claim ->
                    claim.written =
                        requireNonNull(
                            all.get(claim.partition),
                            () -> claim.partition + " has no checkpoint")));
    return read.isPresent();
  }

  private int rowsInABatch() {
    GroupOrder order = team.order;
    double rows = order.sink().transactionRows(order.cap());
    if (order.sink().bulk()) {
      rows = Math.min(rows, LONGEST_WORK_SECONDS / Seconds.of(team.spec.work()));
    }
    return (int) Math.max(1, rows);
  }

  private void process(Batch batch) {
    BooleanSupplier giveUp = () -> mood.leaving() || !team.running() || batch.hasVoidClaim();
    long start = System.nanoTime();
    mood.nap(team.spec.work().toNanos() * batch.rows());
    team.meter.add(GroupTally.Counter.WORK_NANOS, System.nanoTime() - start);
    // Each try waits its turn, or all consumers would write at once when the database is back.
    while (admit(batch, giveUp)) {
      mood.sleepWhileStalled();
      if (write(batch)) {
        return;
      }
      mood.nap(team.backoff.toNanos());
    }
  }

  private boolean admit(Batch batch, BooleanSupplier giveUp) {
    long start = System.nanoTime();
    boolean admitted = team.pace.admit(batch.rows(), () -> team.order.cap(), giveUp);
    team.meter.add(GroupTally.Counter.PACED_NANOS, System.nanoTime() - start);
    return admitted && !giveUp.getAsBoolean();
  }

  /**
   * False if it is to be tried again. That is safe even if the commit did land: the checkpoint has
   * then moved, so the next try misses, and the claim is read afresh.
   */
  private boolean write(Batch batch) {
    SortedMap<Claim, Checkpoint> moves = batch.moves();
    Team.Store store = team.store;
    Optional<List<Claim>> missed =
        store == null
            ? Optional.of(List.of())
            : store.database().attempt(connection -> transaction(store, connection, batch, moves));
    if (missed.isPresent() && missed.get().isEmpty()) {
      team.meter.committed(batch);
      moves.forEach((claim, checkpoint) -> claim.written = checkpoint);
      inbox.remove(batch);
    }
    missed.ifPresent(claims -> claims.forEach(claim -> claim.isVoid = true));
    return missed.isPresent();
  }

  /** The checkpoints come last, so that a write that hangs holds no lock on them. */
  private List<Claim> transaction(
      Team.Store store, Connection connection, Batch batch, SortedMap<Claim, Checkpoint> moves)
      throws SQLException {
    Sink.Written written =
        batch.rows() == 0 ? new Sink.Written(0, 0, 0) : store.sink().write(connection, batch);
    List<Claim> missed = store.checkpoints().commit(connection, moves);
    // BEGIN is a statement too.
    team.meter.add(GroupTally.Counter.STATEMENTS, 1L + written.statements() + moves.size());
    if (missed.isEmpty()) {
      team.meter.add(GroupTally.Counter.REDELIVERED, written.suppressed());
      team.meter.add(GroupTally.Counter.REJECTED, written.rejected());
    }
    return missed;
  }
}
