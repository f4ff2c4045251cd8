package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SearchScope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Turns a drill into the one that {@code lagdrill safe-rate} runs. */
public final class SearchDrills {
  private static final Duration MIN_TIMEOUT = Duration.ofHours(1);

  private SearchDrills() {}

  /**
   * Returns the drill up to its first backlog and recovery, with a search in the place of that
   * recovery. Faults are left out, and so are the expectations, because a search passes limits on
   * purpose.
   */
  public static LoadedDrill of(LoadedDrill whole) {
    Drill drill = whole.drill();
    int index =
        IntStream.range(1, drill.phases().size())
            .filter(i ->
                drill.phases().get(i) instanceof Phase.Recovery
                    && drill.phases().get(i - 1) instanceof Phase.Backlog)
            .findFirst()
            .orElseThrow(() ->
                new UsageException(
                    "safe-rate needs a backlog phase with a recovery after it, and the drill"
                        + " has none"));
    List<Phase> phases = new ArrayList<>(drill.phases().subList(0, index));
    Phase.Search search = search((Phase.Recovery) drill.phases().get(index), drill);
    phases.add(search);
    SearchScope scope = SearchScope.of(drill, (Phase.Backlog) phases.get(index - 1));
    Drill searching = PartialDrills.withPhases(drill, phases);
    searching =
        searching.with(
            phases,
            searching.guards().stream()
                .flatMap(guard -> during(guard, scope, phases).stream())
                .toList());
    requireSearchable(searching, scope, search);
    searching = SettingKey.with(Drill.class, searching, "faults", List.of());
    searching =
        SettingKey.with(
            Drill.class,
            searching,
            "expect",
            searching.expect().stream().filter(Expectation::isOnRejected).toList());

    return PartialDrills.withRecordedYaml(whole, searching);
  }

  private static Phase.Search search(Phase.Recovery recovery, Drill drill) {
    String search = Phase.Kind.SEARCH.key();
    boolean renamed =
        recovery.name().equals(recovery.kind().key())
            && drill.phases().stream().noneMatch(phase -> phase.name().equals(search));
    return new Phase.Search(
        renamed ? search : recovery.name(),
        recovery.rate(),
        recovery.shares(),
        Collections.max(
            List.of(
                MIN_TIMEOUT,
                requireNonNullElse(recovery.timeout(), recovery.budget().multipliedBy(2)))),
        recovery.budget(),
        recovery.cold());
  }

  /** Keeps a guard that must not watch the search to the phases before it, if it watches any. */
  private static Optional<Guard> during(Guard guard, SearchScope scope, List<Phase> phases) {
    if (scope.staysInForce(guard)) {
      return Optional.of(guard);
    }
    List<String> earlier =
        phases.stream()
            .filter(phase -> !(phase instanceof Phase.Search) && guard.watches(phase))
            .map(Phase::name)
            .toList();
    return earlier.isEmpty()
        ? Optional.empty()
        : Optional.of(SettingKey.with(Guard.class, guard, "during", earlier));
  }

  private static void requireSearchable(Drill drill, SearchScope scope, Phase.Search search) {
    if (drill.canaries().values().stream().allMatch(canary -> canary.limit() == null)
        && drill.guards().stream()
            .noneMatch(guard -> guard.watches(search) && scope.isLimit(guard))) {
      throw new UsageException(
          """
          safe-rate needs a limit to stay within, and this drill has no canary with a `limit`, and no
          guard that a slower drain would keep from firing. Add a canary for someone who shares the
          servers, or a guard:

          canaries:
            checkout: {http: "https://shop.internal/health", rate: 10/s, limit: 200ms}
          guards:
            - {when: db.latency > 100ms, during: recovery, then: throttle_drain}\
          """);
    }
    if (scope.groups().isEmpty()) {
      throw new UsageException(
          "safe-rate has nothing to drain: no group falls behind in " + scope.backlog().name());
    }
    for (String group : scope.groups()) {
      if (drill.group(group).isExternal()) {
        throw new UsageException(
            "safe-rate cannot set the rate of the external group %s. Leave it out, or let it keep up with consumers: {%s: running} in %s."
                .formatted(group, group, scope.backlog().name()));
      }
    }
  }
}
