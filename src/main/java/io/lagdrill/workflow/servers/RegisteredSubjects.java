package io.lagdrill.workflow.servers;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.infra.registry.RunSubjects;
import io.lagdrill.infra.registry.SchemaRegistry;
import io.lagdrill.journal.StoredRun;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The subjects that one run has in the schema registry now. Only this class deletes them.
 *
 * @param subjects their names, in the order in which they can be deleted
 */
public record RegisteredSubjects(SchemaRegistry registry, String run, List<String> subjects) {
  /** Finds a run's subjects. A run that drained another's backlog has none. */
  public static Optional<RegisteredSubjects> of(Drill drill, StoredRun stored) {
    String run = stored.header().names().drain();
    return SchemaRegistry.of(drill.kafka().registry())
        .map(registry ->
            new RegisteredSubjects(
                registry,
                run,
                RunSubjects.own(registry, registry.subjects(), run, stored.subjects())));
  }

  /**
   * Finds the subjects that have a run's id in their names. A registry may serve other clusters, so
   * the caller must know from its own cluster that the run is dead.
   */
  public static Optional<RegisteredSubjects> named(Drill drill, String run) {
    return SchemaRegistry.of(drill.kafka().registry())
        .map(registry ->
            new RegisteredSubjects(
                registry, run, RunSubjects.own(registry, registry.subjects(), run, Map.of())));
  }

  /** Deletes the subjects, and returns a text such as "2 subjects". */
  public String remove() {
    subjects.forEach(registry::delete);
    return HumanFormat.countOf(subjects.size(), "subject");
  }
}
