package io.lagdrill.runtime.fault;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.Implementations;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Fault;
import io.lagdrill.drill.FaultKind;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.journal.FaultRecord;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the target of each occurrence of a fault, and creates the action that its kind names.
 *
 * @param database the drill's database, or null if it has none or it has not been contacted
 * @param sandbox the sandbox that this process runs, or null
 */
public record FaultFactory(
    Drill drill,
    RunNames names,
    @Nullable PostgresAccess database,
    @Nullable Sandbox sandbox,
    CommandRunner commands) {

  /** Returns the group or broker, if any, that a fault hits on an occurrence counted from 0. */
  @Nullable String target(Fault fault, int occurrence) {
    if (fault.kind().hitsGroup()) {
      return fault.group() != null ? fault.group() : firstGroupFor(fault.kind());
    }
    return fault.kind().hitsBroker()
        ? Integer.toString(
            requireNonNullElse(fault.broker(), occurrence % drill.sandbox().brokers() + 1))
        : null;
  }

  FaultAction action(FaultRecord record) {
    Fault fault = drill.faults().get(record.fault());
    return Implementations.create(
        FaultAction.class, fault.kind().actionClass(), new FaultContext(this, fault, record));
  }

  private String firstGroupFor(FaultKind kind) {
    return drill.groups().keySet().stream()
        .filter(name -> kind.canHit(drill.group(name)))
        .findFirst()
        .orElseThrow();
  }
}
