package io.lagdrill.runtime.drain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.SinkWriter;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Holds what the consumers of one group share. Only the order is ever replaced. */
final class GroupContext {
  final Group spec;
  final Duration backoff;
  final GroupMetrics metrics = new GroupMetrics();
  final RateLimiter rateLimiter = new RateLimiter();

  /** The writer is null if the group does not write to the database. */
  final @Nullable SinkWriter writer;

  volatile GroupOrder order;

  GroupContext(
      Drill drill,
      RunNames names,
      String name,
      @Nullable PostgresAccess postgres,
      Function<String, TopicFormats> formats,
      GroupOrder order) {
    this.order = order;
    spec = drill.group(name);
    backoff = drill.breaker().backoff();
    writer =
        spec.writesToDatabase()
            ? new SinkWriter(
                requireNonNull(postgres), drill, names, name, formats, poolSize(order), metrics)
            : null;
  }

  static int poolSize(GroupOrder order) {
    return requireNonNullElse(order.sink().pool(), Math.max(1, order.consumers()));
  }

  boolean running() {
    return order.activity() == ConsumerActivity.RUNNING;
  }

  RecordChunk.Keep keep() {
    if (writer == null) {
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
