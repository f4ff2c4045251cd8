package io.lagdrill.drill;

import java.util.Locale;

/**
 * A kind of fault. Each constant names the class in {@code runtime.fault} that carries it out, and
 * declares what it hits. The checks of a drill file and the analysis go by that target.
 */
public enum FaultKind {
  KILL_CONSUMER("KillConsumerFault", Target.CONSUMER),
  STALL_CONSUMER("StallConsumerFault", Target.POLL_LOOP),
  ADD_CONSUMER("AddConsumerFault", Target.CONSUMER),
  LOCK_TABLE("LockTableFault", Target.SINK),
  SLOW_DATABASE("SlowDatabaseFault", Target.SINK),
  DROP_CONNECTIONS("DropConnectionsFault", Target.SINK),
  STOP_BROKER("StopBrokerFault", Target.SANDBOX_BROKER),
  KILL_BROKER("KillBrokerFault", Target.SANDBOX_BROKER),
  KILL_POSTGRES("KillPostgresFault", Target.SANDBOX_POSTGRES),
  COMMAND("CommandFault", Target.USER_DEFINED);

  /** The part of the system that a fault hits, which the drill must therefore have. */
  public enum Target {
    /** The fault hits the consumers of a group that lagdrill runs. */
    CONSUMER,
    /** The fault stops one such consumer from polling for longer than its group allows. */
    POLL_LOOP,
    /** The fault hits the table or the connections of a group that writes to the database. */
    SINK,
    SANDBOX_BROKER,
    SANDBOX_POSTGRES,
    /** The fault hits whatever the drill's own {@code command} touches. */
    USER_DEFINED
  }

  private final String actionClass;
  private final Target target;

  FaultKind(String actionClass, Target target) {
    this.actionClass = actionClass;
    this.target = target;
  }

  /** Returns the word for this kind in a drill file. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the simple name of the class that carries the fault out. */
  public String actionClass() {
    return actionClass;
  }

  public Target target() {
    return target;
  }

  public boolean hitsGroup() {
    return target == Target.CONSUMER || target == Target.POLL_LOOP || target == Target.SINK;
  }

  /** Returns whether a group has what a fault of this kind breaks. */
  public boolean canHit(Group group) {
    return hitsGroup() && (target == Target.SINK ? group.writesToDatabase() : !group.isExternal());
  }

  public boolean hitsBroker() {
    return target == Target.SANDBOX_BROKER;
  }

  public boolean runsCommand() {
    return target == Target.USER_DEFINED;
  }

  /** Returns whether a broker is down during the fault, or may be for all that lagdrill knows. */
  public boolean mayStopBroker() {
    return hitsBroker() || runsCommand();
  }
}
