package io.lagdrill.drill;

import java.util.List;

/**
 * The {@code cold} setting of a recovery, which says how the brokers' page cache is dropped.
 *
 * @param command the program and its arguments, or empty unless the mode is {@link Mode#COMMAND}
 */
public record ColdStart(Mode mode, List<String> command) {
  public static final ColdStart OFF = new ColdStart(Mode.OFF, List.of());

  /** The ways to drop the cache. */
  public enum Mode {
    OFF,
    /** lagdrill drops the sandbox's cache, and the drill stops if it cannot. */
    ON,
    /** lagdrill drops the cache if the brokers are the sandbox's and this system can do it. */
    AUTO,
    /** The team's own command drops it. */
    COMMAND
  }
}
