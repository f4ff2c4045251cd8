package io.lagdrill.drill.file;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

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
    Phase recovery = recoveries.get(0);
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
    if (backlogs.stream()
        .anyMatch(backlog -> backlog.consumers().activity() == ConsumerActivity.RUNNING)) {
      return Optional.of("its consumers run while the backlog builds");
    }
    List<Phase> phases = drill.phases();
    int first = phases.indexOf(backlogs.get(0));
    return whyNotDrainOnly(drill)
        .or(
            () ->
                phases.indexOf(recoveries(drill).get(0)) == first + backlogs.size()
                        && phases.subList(first, first + backlogs.size()).equals(backlogs)
                    ? Optional.empty()
                    : Optional.of("its backlog does not lead straight into its recovery"));
  }

  /** Returns the drill with only its backlog phases. */
  public static LoadedDrill backlog(LoadedDrill whole) {
    Drill drill = withPhases(whole.drill(), List.copyOf(backlogs(whole.drill())));
    drill = SettingKey.with(Drill.class, drill, "expect", List.of());
    return withRecordedYaml(whole, SettingKey.with(Drill.class, drill, "faults", List.of()));
  }

  /**
   * Returns the drill with only its recovery. That has no taper, since there is no traffic to cut.
   */
  public static LoadedDrill drain(LoadedDrill whole) {
    whyNotDrainOnly(whole.drill())
        .ifPresent(
            why -> {
              throw new UsageException("this drill cannot drain a kept backlog: " + why);
            });
    Phase.Recovery recovery = (Phase.Recovery) recoveries(whole.drill()).get(0);
    recovery = SettingKey.with(Phase.Recovery.class, recovery, "taper", null);
    recovery = SettingKey.with(Phase.Recovery.class, recovery, "ramp", Duration.ZERO);
    return withRecordedYaml(whole, withPhases(whole.drill(), List.of(recovery)));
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

  /**
   * Returns the drill with only these phases, and the guards and expectations that apply to them.
   */
  private static Drill withPhases(Drill drill, List<Phase> phases) {
    UnaryOperator<List<String>> narrow =
        during ->
            during.stream()
                .filter(name -> phases.stream().anyMatch(phase -> phase.is(name)))
                .toList();
    List<Guard> guards =
        drill.guards().stream()
            .filter(guard -> phases.stream().anyMatch(guard::watches))
            .map(
                guard ->
                    SettingKey.with(Guard.class, guard, "during", narrow.apply(guard.during())))
            .toList();
    List<Expectation> expect =
        drill.expect().stream()
            .filter(
                expectation ->
                    expectation.during().isEmpty() || !narrow.apply(expectation.during()).isEmpty())
            .filter(
                expectation ->
                    !(expectation.that() instanceof Expectation.OfSignal claim
                        && Signal.named(claim.signal())
                            .filter(signal -> signal.source() == Signal.Source.PRODUCERS)
                            .isPresent()))
            .map(
                expectation ->
                    new Expectation(expectation.that(), narrow.apply(expectation.during())))
            .toList();
    Drill trimmed = SettingKey.with(Drill.class, drill, "phases", phases);
    return SettingKey.with(
        Drill.class, SettingKey.with(Drill.class, trimmed, "guards", guards), "expect", expect);
  }

  /** Edits the whole drill's recorded YAML, because only that knows which values are secret. */
  private static LoadedDrill withRecordedYaml(LoadedDrill whole, Drill part) {
    YamlNode.Mapping root =
        YamlReader.drill(whole.recorded(), "drill.yaml", new ValidationErrors());
    VariableSubstitution.substitute(root, Map.of());
    YamlNode.Mapping trimmed = DrillSerializer.tree(part, new SecretCollector(Map.of()));
    for (int i = 0; i < part.phases().size(); i++) {
      String name = part.phases().get(i).name();
      YamlNode cold =
          recoveryIn(
                  root.list("phases").stream()
                      .filter(phase -> SetOptions.phaseName(phase).equals(name))
                      .findFirst()
                      .orElseThrow())
              .values()
              .get("cold");
      recoveryIn(trimmed.list("phases").get(i))
          .values()
          .computeIfPresent("cold", (key, withSecrets) -> cold);
    }
    for (String key : List.of("phases", "guards", "expect")) {
      root.values().compute(key, (unusedKey, unusedValue) -> trimmed.values().get(key));
    }
    if (part.faults().isEmpty()) {
      root.remove("faults");
    }
    return new LoadedDrill(part, YamlWriter.write(root), whole.origin(), whole.secrets());
  }

  private static YamlNode.Mapping recoveryIn(YamlNode phase) {
    return ((YamlNode.Mapping) phase).section(Phase.Kind.RECOVERY.key());
  }
}
