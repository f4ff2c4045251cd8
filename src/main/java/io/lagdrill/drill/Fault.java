package io.lagdrill.drill;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One entry of {@code faults}. */
public record Fault(
    @Setting("The phase, by name or kind.") String during,
    @Setting(scaled = true, or = "0", value = "Time from the start of that phase.") Duration after,
    @Setting(key = "do", value = "What is broken.") Kind kind,
    @Setting(
            least = "1ms",
            scaled = true,
            key = "for",
            or = "10s",
            value = "How long before it is undone.")
        Duration length,
    @Setting(
            least = "1ms",
            scaled = true,
            value = "Repeats it at this interval while the phase lasts.")
        @Nullable Duration every,
    @Setting("The group that it hits. Left out, the first one that it can.") @Nullable String group,
    @Setting(
            least = "1",
            value = "The sandbox broker that it hits, from 1. Left out, each in turn.")
        @Nullable Integer broker,
    @Setting(command = true, value = "For `command`: the program and its arguments.")
        List<String> command,
    @Setting(command = true, value = "For `command`: what takes it back. It always runs.")
        List<String> undo) {

  /** What can be broken. */
  public enum Kind {
    KILL_CONSUMER,
    STALL_CONSUMER,
    ADD_CONSUMER,
    LOCK_TABLE,
    SLOW_DATABASE,
    DROP_CONNECTIONS,
    STOP_BROKER,
    KILL_BROKER,
    KILL_POSTGRES,
    COMMAND;

    /** Whether it takes a broker away, or may do so. */
    public boolean mayStopBroker() {
      return this == STOP_BROKER || this == KILL_BROKER || this == COMMAND;
    }
  }
}
