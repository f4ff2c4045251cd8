package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import java.util.Set;

/**
 * A validated drill, ready to run.
 *
 * @param recorded the run directory's {@code drill.yaml}: the drill as it runs, without secrets
 * @param secrets text that must not reach the terminal, a log or the run directory
 */
public record LoadedDrill(Drill drill, String recorded, DrillOrigin origin, Set<String> secrets) {
  @Override
  public String toString() {
    return recorded;
  }
}
