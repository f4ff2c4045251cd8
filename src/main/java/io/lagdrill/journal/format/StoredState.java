package io.lagdrill.journal.format;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of the engine's state that a resume or the analysis reads. A resume restarts the guards
 * and disk protection from a new sample, so their state is not stored.
 *
 * @param unchangedPhases how many leading phases are left out because the journal's previous state
 *     has them already
 * @param phases the phases that follow the unchanged ones
 * @param legacyGuards the guards' states, which older runs have in place of {@code guardCount}
 */
@JsonIgnoreProperties({"ramped", "disk_blind_since"})
public record StoredState(
    double elapsed,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int unchangedPhases,
    List<StoredPhase> phases,
    int guardCount,
    @JsonProperty("guards") @Nullable List<Object> legacyGuards,
    @JsonProperty("steering") StoredOverrides overrides,
    StoredOrder order,
    double throttled,
    @Nullable StoredSearch search,
    @Nullable Ending ending) {

  /** How and why the drill ended. */
  record Ending(String kind, String reason) {}
}
