package io.lagdrill.runtime.fault;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Fault;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.journal.FaultRecord;

/**
 * What the constructor of every {@link FaultAction} receives: one occurrence of a fault, and access
 * to everything that it can break.
 */
record FaultContext(FaultFactory factory, Fault fault, FaultRecord record) {
  Drill drill() {
    return factory.drill();
  }

  RunNames names() {
    return factory.names();
  }

  CommandRunner commands() {
    return factory.commands();
  }

  PostgresAccess postgres() {
    return requireNonNull(factory.database(), "the run has no database");
  }

  Sandbox sandbox() {
    return requireNonNull(factory.sandbox(), "the run has no sandbox");
  }

  /** Returns the group that is hit, for a kind that hits one. */
  String group() {
    return requireNonNull(record.target());
  }

  /** Returns the id of the sandbox broker that is hit, for a kind that hits one. */
  int brokerId() {
    return Integer.parseInt(requireNonNull(record.target()));
  }
}
