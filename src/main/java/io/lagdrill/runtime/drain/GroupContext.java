package io.lagdrill.runtime.drain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.infra.postgres.CheckpointTable;
import io.lagdrill.infra.postgres.PostgresAccess;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What the consumers of one group share. The order is the only part that changes. */
final class GroupContext {
  final Group spec;
  final Duration backoff;
  final GroupMetrics meter = new GroupMetrics();
  final RateLimiter rateLimiter = new RateLimiter();

  /** Null for a `none` sink. */
  final @Nullable Store store;

  volatile GroupOrder order;

  /** Where a group's rows and checkpoints go. */
  record Store(SinkConnectionPool database, CheckpointTable checkpoints, Sink sink) {}

  GroupContext(
      Drill drill,
      RunNames names,
      String name,
      @Nullable PostgresAccess postgres,
      GroupOrder order) {
    this.order = order;
    spec = drill.group(name);
    backoff = drill.breaker().backoff();
    store =
        spec.writesToDatabase()
            ? new Store(
                new SinkConnectionPool(
                    requireNonNull(postgres),
                    names.application(name),
                    drill.breaker(),
                    poolSize(order),
                    meter),
                new CheckpointTable(names, name),
                Sink.of(drill, names, name))
            : null;
  }

  static int poolSize(GroupOrder order) {
    return requireNonNullElse(order.sink().pool(), Math.max(1, order.consumers()));
  }

  boolean running() {
    return order.activity() == ConsumerActivity.RUNNING;
  }

  RecordChunk.Keep keep() {
    if (store == null) {
      return RecordChunk.Keep.NOTHING;
    }
    if (spec.runsUserSql()) {
      return RecordChunk.Keep.KEY_AND_VALUE;
    }
    return spec.sink().payload() == SinkSpec.Payload.DIGEST
        ? RecordChunk.Keep.DIGEST
        : RecordChunk.Keep.VALUE;
  }
}
