package io.lagdrill.drill;

/** The state that a group's consumers are told to be in. */
public enum ConsumerActivity {
  RUNNING,
  /** The consumers stay in the group but read nothing. */
  PAUSED,
  /** The consumers have left the group. */
  STOPPED
}
