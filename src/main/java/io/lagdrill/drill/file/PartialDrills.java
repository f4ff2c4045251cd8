package io.lagdrill.drill.file;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Derives a drill that runs only a part of another, and records it without that one's secrets. */
final class PartialDrills {
  private PartialDrills() {}

  /**
   * Returns the drill with only these phases, and the guards and expectations that apply to them.
   */
  static Drill withPhases(Drill drill, List<Phase> phases) {
    UnaryOperator<List<String>> narrow =
        during ->
            during.stream()
                .filter(name -> phases.stream().anyMatch(phase -> phase.is(name)))
                .toList();
    List<Guard> guards =
        drill.guards().stream()
            .filter(guard -> phases.stream().anyMatch(guard::watches))
            .map(guard ->
                SettingKey.with(Guard.class, guard, "during", narrow.apply(guard.during())))
            .toList();
    List<Expectation> expect =
        drill.expect().stream()
            .filter(expectation ->
                expectation.during().isEmpty() || !narrow.apply(expectation.during()).isEmpty())
            .filter(expectation ->
                !(expectation.that() instanceof Expectation.OfSignal claim
                    && Signal.named(claim.signal())
                        .filter(signal -> signal.source() == Signal.Source.PRODUCERS)
                        .isPresent()))
            .map(expectation ->
                new Expectation(expectation.that(), narrow.apply(expectation.during())))
            .toList();
    Drill trimmed = SettingKey.with(Drill.class, drill, "phases", phases);
    return SettingKey.with(
        Drill.class, SettingKey.with(Drill.class, trimmed, "guards", guards), "expect", expect);
  }

  /** Edits the whole drill's recorded YAML, because only that knows which values are secret. */
  static LoadedDrill withRecordedYaml(LoadedDrill whole, Drill part) {
    YamlNode.Mapping root =
        YamlReader.drill(whole.recorded(), "drill.yaml", new ValidationErrors());
    VariableSubstitution.substitute(root, Map.of());
    YamlNode.Mapping trimmed = DrillSerializer.tree(part, new SecretCollector(Map.of()));
    for (int i = 0; i < part.phases().size(); i++) {
      Phase phase = part.phases().get(i);
      // A search has the position of the recovery that it replaces, but may not have its name.
      int position =
          phase instanceof Phase.Search
              ? i
              : whole.drill().phases().stream().map(Phase::name).toList().indexOf(phase.name());
      YamlNode cold =
          settingsOf(root.list("phases").get(position), Phase.Kind.RECOVERY).values().get("cold");
      settingsOf(trimmed.list("phases").get(i), phase.kind())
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

  private static YamlNode.Mapping settingsOf(YamlNode phase, Phase.Kind kind) {
    return ((YamlNode.Mapping) phase).section(kind.key());
  }
}
