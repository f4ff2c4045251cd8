package io.lagdrill.drill;

import io.lagdrill.core.signal.Signal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Says which groups a search for the safe rate steers, and which guards set limits for it.
 *
 * @param backlog the phase before the search, whose load also tops the backlog up
 * @param groups the groups that fall behind in that phase
 */
public record SearchScope(Drill drill, Phase.Backlog backlog, List<String> groups) {
  private static final Set<Signal> OF_THE_BACKLOG =
      Set.of(Signal.LAG, Signal.LAG_GROWTH, Signal.LAG_AGE, Signal.DRAIN_LATENCY);

  /** Creates the scope of a drill whose last phase is a search. */
  public static SearchScope of(Drill drill) {
    return of(drill, (Phase.Backlog) drill.phases().get(drill.phases().size() - 2));
  }

  public static SearchScope of(Drill drill, Phase.Backlog backlog) {
    Map<String, Double> shares = drill.workload().shares(backlog.shares());
    return new SearchScope(
        drill,
        backlog,
        drill.groups().keySet().stream()
            .filter(name -> !drill.keepsUp(backlog, name) && drill.shareOf(name, shares) > 0)
            .toList());
  }

  /** Returns whether draining more slowly could keep a guard from firing. */
  public boolean isLimit(Guard guard) {
    Guard.Condition when = guard.when();
    Signal signal = Signal.named(when.signal()).orElse(null);
    if (signal == null
        || Signal.groupOf(when.signal()).filter(group -> !groups.contains(group)).isPresent()) {
      return true;
    }
    boolean wantsMoreWork =
        !when.firesAbove()
            && (signal.source() == Signal.Source.CONSUMERS
                || signal.source() == Signal.Source.DATABASE);
    return !OF_THE_BACKLOG.contains(signal) && !wantsMoreWork;
  }

  /**
   * Returns whether a guard stays in force during the search. One that asks for a fast recovery
   * does not, because the search drains slowly on purpose. One on the size of the backlog does.
   */
  public boolean staysInForce(Guard guard) {
    return isLimit(guard)
        || (guard.when().firesAbove()
            && Signal.named(guard.when().signal()).equals(Optional.of(Signal.LAG)));
  }
}
