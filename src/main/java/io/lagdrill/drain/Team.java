package io.lagdrill.drain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.clients.RunNames;
import io.lagdrill.drill.Activity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.protocol.GroupOrder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What the consumers of one group share. The order is the only part that changes. */
final class Team {
  final Group spec;
  final Duration backoff;
  final GroupMeter meter = new GroupMeter();
  final Pace pace = new Pace();

  /** Null for a `none` sink. */
  final @Nullable Store store;

  volatile GroupOrder order;

  /** Where a group's rows and checkpoints go. */
  record Store(Database database, Checkpoints checkpoints, Sink sink) {}

  Team(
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
                new Database(
                    requireNonNull(postgres),
                    names.application(name),
                    drill.breaker(),
                    poolSize(order),
                    meter),
                new Checkpoints(names, name),
                Sink.of(drill, names, name))
            : null;
  }

  static int poolSize(GroupOrder order) {
    return requireNonNullElse(order.sink().pool(), Math.max(1, order.consumers()));
  }

  boolean running() {
    return order.activity() == Activity.RUNNING;
  }

  Chunk.Keep keep() {
    if (store == null) {
      return Chunk.Keep.NOTHING;
    }
    if (spec.sink().mode() == SinkSpec.Mode.SQL) {
      return Chunk.Keep.KEY_AND_VALUE;
    }
    return spec.sink().payload() == SinkSpec.Payload.DIGEST ? Chunk.Keep.DIGEST : Chunk.Keep.VALUE;
  }
}
