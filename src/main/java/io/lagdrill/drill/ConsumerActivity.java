package io.lagdrill.drill;

/** What a group's consumers do. */
public enum ConsumerActivity {
  RUNNING,
  /** In the group, reading nothing. */
  PAUSED,
  /** Out of the group. */
  STOPPED
}
