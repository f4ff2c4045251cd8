package io.lagdrill.runtime.fault;

import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.postgres.DelayTrigger;
import java.sql.SQLException;

/** Makes each transaction on a group's table take longer, by means of a trigger. */
final class SlowDatabaseFault implements FaultAction {
  private final String group;
  private final DelayTrigger trigger;

  SlowDatabaseFault(FaultContext context) {
    group = context.group();
    RunNames names = context.names();
    trigger =
        new DelayTrigger(
            context.postgres(), names.schema(), names.table(group), context.record().number());
  }

  @Override
  public String describe() {
    return "each write of " + group + " takes " + DelayTrigger.DELAY.toMillis() + "ms longer";
  }

  @Override
  public void begin() throws SQLException {
    trigger.create();
  }

  @Override
  public void undo() throws SQLException {
    trigger.drop();
  }
}
