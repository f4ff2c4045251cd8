package io.lagdrill.journal.format;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@code ctl} has changed: the pause in force, and each group's current settings. */
record StoredOverrides(@Nullable Double pausedAt, Map<String, Group> groups, List<Change> changes) {

  /** The settings of one group. */
  record Group(int consumers, double maxRate, Sink sink) {}

  /** The settings of a group's sink. */
  record Sink(
      String mode,
      int batch,
      @Nullable Integer pool,
      String payload,
      long prefill,
      @Nullable String setup,
      @Nullable String statement) {}

  /** One {@code ctl set}. */
  record Change(double elapsed, String group, String text) {}
}
