package io.lagdrill.drill;

/** What a group's consumers do. */
public enum Activity {
  RUNNING,
  /** In the group, reading nothing. */
  PAUSED,
  /** Out of the group. */
  STOPPED
}
