package io.lagdrill.runtime.fault;

import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.postgres.TableLock;
import java.sql.SQLException;
import java.time.Duration;

/** Holds a lock that blocks writes to a group's table. */
final class LockTableFault implements FaultAction {
  /** If this machine disappears, the server releases the lock this long after the fault's end. */
  private static final Duration RELEASE_MARGIN = Duration.ofMinutes(1);

  private final FaultContext context;
  private final TableLock lock;

  LockTableFault(FaultContext context) {
    this.context = context;
    RunNames names = context.names();
    String applicationName = "lagdrill-" + names.drain() + "-fault-" + context.record().number();
    lock = new TableLock(context.postgres(), names.table(context.group()), applicationName);
  }

  @Override
  public String describe() {
    return "the table of " + context.group() + " is locked";
  }

  @Override
  public void begin() throws SQLException {
    lock.acquire(context.fault().length().plus(RELEASE_MARGIN));
  }

  @Override
  public void undo() throws SQLException {
    lock.release();
  }
}
