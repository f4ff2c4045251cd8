package io.lagdrill.drill.file;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Phase;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Splits a drill into its backlog and its recovery, so that one backlog can be drained many times.
 */
public final class BacklogDrainSplitter {
  private BacklogDrainSplitter() {}

  /** Returns why the drill's recovery cannot run on an existing backlog, or empty if it can. */
  public static Optional<String> whyNotDrainOnly(Drill drill) {
    List<Phase> recoveries = recoveries(drill);
    if (recoveries.size() != 1) {
      return Optional.of("the drill has " + recoveries.size() + " recovery phases, not one");
    }
    Phase recovery = recoveries.getFirst();
    if (recovery.rate().value() > 0) {
      return Optional.of(
          "its recovery has live traffic (phases."
              + recovery.name()
              + ".rate), which would add to the backlog");
    }
    if (drill.groups().values().stream().anyMatch(Group::isExternal)) {
      return Optional.of("an external group keeps its own offsets, and cannot start over");
    }
    return drill.faults().stream().allMatch(fault -> recovery.is(fault.during()))
        ? Optional.empty()
        : Optional.of("it has faults outside its recovery");
  }

  /** Returns why the split drill would not recover from the same lag, or empty if it would. */
  public static Optional<String> whyNotSplittable(Drill drill) {
    List<Phase.Backlog> backlogs = backlogs(drill);
    if (backlogs.isEmpty()) {
      return Optional.of("the drill has no backlog phase");
    }
    if (backlogs.stream().anyMatch(backlog -> backlog.consumers().anyRunning())) {
      return Optional.of("its consumers run while the backlog builds");
    }
    List<Phase> phases = drill.phases();
    int first = phases.indexOf(backlogs.getFirst());
    return whyNotDrainOnly(drill)
        .or(() ->
            phases.indexOf(recoveries(drill).getFirst()) == first + backlogs.size()
                    && phases.subList(first, first + backlogs.size()).equals(backlogs)
                ? Optional.empty()
                : Optional.of("its backlog does not lead straight into its recovery"));
  }

  /** Returns the drill with only its backlog phases. */
  public static LoadedDrill backlog(LoadedDrill whole) {
    Drill drill = PartialDrills.withPhases(whole.drill(), List.copyOf(backlogs(whole.drill())));
    drill = SettingKey.with(Drill.class, drill, "expect", List.of());
    return PartialDrills.withRecordedYaml(
        whole, SettingKey.with(Drill.class, drill, "faults", List.of()));
  }

  /**
   * Returns the drill with only its recovery. That has no taper, since there is no traffic to cut.
   */
  public static LoadedDrill drain(LoadedDrill whole) {
    whyNotDrainOnly(whole.drill())
        .ifPresent(why -> {
          throw new UsageException("this drill cannot drain a kept backlog: " + why);
        });
    Phase.Recovery recovery = (Phase.Recovery) recoveries(whole.drill()).getFirst();
    recovery = SettingKey.with(Phase.Recovery.class, recovery, "taper", null);
    recovery = SettingKey.with(Phase.Recovery.class, recovery, "ramp", Duration.ZERO);
    return PartialDrills.withRecordedYaml(
        whole, PartialDrills.withPhases(whole.drill(), List.of(recovery)));
  }

  private static List<Phase> recoveries(Drill drill) {
    return drill.phases().stream().filter(Phase.Recovery.class::isInstance).toList();
  }

  private static List<Phase.Backlog> backlogs(Drill drill) {
    return drill.phases().stream()
        .filter(Phase.Backlog.class::isInstance)
        .map(Phase.Backlog.class::cast)
        .toList();
  }
}
