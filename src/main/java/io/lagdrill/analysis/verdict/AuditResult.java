package io.lagdrill.analysis.verdict;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.analysis.verdict.CheckObservation.Simple;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.journal.AuditRecord;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.StoredRun;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Interprets a run's latest audit. It calls a group clean only for what the audit compared. */
public record AuditResult(StoredRun run) {
  /** Without an expectation on `rejected`, a larger share of a group's messages is inconclusive. */
  private static final double MAX_REJECTED_SHARE = 0.01;

  /**
   * A rate says nothing about storing messages if most were rejected, even when that was expected.
   */
  private static final double MAX_EXPECTED_REJECTED_SHARE = 0.5;

  private static final Check.Subject CLEAN = new Check.CleanAudit();

  /** A group with the audit's counts for it. */
  public record Audited(String name, AuditScope scope, GroupAudit counts) {}

  /**
   * The groups for which the audit compares the same thing.
   *
   * @param allGroups whether the drill has no other groups
   */
  public record Coverage(AuditScope scope, List<String> groups, boolean allGroups) {}

  /**
   * The group in which the largest share of messages was not stored for one reason.
   *
   * @param otherGroups how many other groups have such messages
   */
  public record WorstGroup(String name, long messages, double share, int otherGroups) {}

  /** Returns a group's counts, without those that its audit's scope cannot establish. */
  public Optional<GroupAudit> of(String group) {
    return Optional.ofNullable(run.audit())
        .map(audit -> audit.groups().get(group))
        .map(audit -> scope(group) == AuditScope.COUNT ? audit.limitedToRowCount() : audit);
  }

  /** Returns the groups that the audit has counts for, in the order of the drill file. */
  public List<Audited> audited() {
    return run.drill().groups().keySet().stream()
        .flatMap(name -> of(name).map(counts -> new Audited(name, scope(name), counts)).stream())
        .toList();
  }

  public AuditScope scope(String group) {
    return AuditScope.of(run.drill().group(group));
  }

  public List<String> groups(AuditScope scope) {
    return run.drill().groups().keySet().stream().filter(group -> scope(group) == scope).toList();
  }

  /** Returns the drill's groups by scope, beginning with those that are audited most closely. */
  public List<Coverage> coverage() {
    return Arrays.stream(AuditScope.values())
        .map(scope ->
            new Coverage(scope, groups(scope), groups(scope).size() == run.drill().groups().size()))
        .filter(coverage -> !coverage.groups().isEmpty())
        .toList();
  }

  /** Returns the check that represents the whole audit. */
  public Check overall() {
    return checks().getFirst();
  }

  /** Returns one check if the audit failed or is incomplete, and otherwise one for each scope. */
  List<Check> checks() {
    AuditRecord audit = run.audit();
    if (audit == null) {
      return List.of(Check.undecided(CLEAN, Simple.AUDIT_NOT_RUN));
    }
    List<Audited> withFindings =
        audited().stream().filter(group -> !group.counts().findings().isEmpty()).toList();
    if (!withFindings.isEmpty()) {
      return List.of(
          Check.of(CLEAN, null, new CheckObservation.AuditFindings(withFindings), false));
    }
    if (audit.failure() != null || audit.groups().isEmpty()) {
      return List.of(Check.undecided(CLEAN, new CheckObservation.AuditIncomplete(audit.failure())));
    }
    return coverage().stream().map(AuditResult::checkWithoutFindings).toList();
  }

  private static Check checkWithoutFindings(Coverage coverage) {
    CheckObservation clean = new CheckObservation.AuditClean(coverage);
    return switch (coverage.scope()) {
      case MESSAGES -> Check.of(CLEAN, 0.0, clean, true);
      case COUNT -> Check.of(new Check.RowCount(), 0.0, clean, true);
      case NOTHING ->
          Check.skipped(
              coverage.allGroups() ? CLEAN : new Check.UnauditedGroups(coverage.groups()),
              Simple.NOTHING_TO_AUDIT);
    };
  }

  /**
   * Returns each way in which messages reached a sink and were not stored, or may not have been.
   */
  public List<VerdictReason> unstored() {
    List<VerdictReason> reasons = new ArrayList<>();
    rejections().ifPresent(reasons::add);
    worst(GroupAudit::unchanged).map(VerdictReason.Unchanged::new).ifPresent(reasons::add);
    audited().stream()
        .filter(group ->
            group.scope() == AuditScope.MESSAGES
                && run.drill().group(group.name()).runsUserSql()
                && group.counts().unchanged() == null)
        .findFirst()
        .ifPresent(group -> reasons.add(new VerdictReason.Uncounted(group.name())));
    return reasons;
  }

  /**
   * Returns the largest share of a group's messages that was rejected, or empty without an audit.
   */
  OptionalDouble rejectedShare() {
    return audited().stream().mapToDouble(group -> share(group, GroupAudit::rejected)).max();
  }

  /** Returns the rejections if there are so many that the drill is inconclusive. */
  public Optional<VerdictReason.Rejected> tooManyRejections() {
    return expectsRejections() || rejectedShare().orElse(0) <= MAX_REJECTED_SHARE
        ? Optional.empty()
        : rejections();
  }

  private boolean expectsRejections() {
    return run.drill().expect().stream()
        .anyMatch(one -> one.isOnRejected() && coversAllWrites(one.during()));
  }

  /**
   * Returns the groups whose rate says nothing about storing messages. A run without an audit is
   * judged by its tallies.
   */
  public Set<String> groupsWithoutUsableRate() {
    double limit = expectsRejections() ? MAX_EXPECTED_REJECTED_SHARE : MAX_REJECTED_SHARE;
    Tally total = run.total();
    Map<String, Double> shares = new HashMap<>();
    total
        .groups()
        .forEach((name, tally) ->
            shares.put(
                name,
                (double) tally.count(GroupTally.Counter.REJECTED)
                    / tally.count(GroupTally.Counter.DRAINED)));
    audited().forEach(group -> shares.put(group.name(), share(group, GroupAudit::rejected)));
    shares.values().removeIf(share -> !(share > limit));
    return Set.copyOf(shares.keySet());
  }

  /** Returns whether the named phases include all in which consumers write, apart from warm-up. */
  private boolean coversAllWrites(List<String> during) {
    return during.isEmpty()
        || run.drill().phases().stream()
            .filter(phase -> phase.kind() != Phase.Kind.WARMUP)
            .filter(phase ->
                !(phase instanceof Phase.Backlog backlog) || backlog.consumers().anyRunning())
            .allMatch(phase -> during.stream().anyMatch(phase::is));
  }

  private Optional<VerdictReason.Rejected> rejections() {
    return worst(GroupAudit::rejected)
        .map(
            worst -> new VerdictReason.Rejected(worst, of(worst.name()).orElseThrow().rejection()));
  }

  private Optional<WorstGroup> worst(Function<GroupAudit, @Nullable Long> counter) {
    List<Audited> affected = audited().stream().filter(group -> count(group, counter) > 0).toList();
    return affected.stream()
        .map(group ->
            new WorstGroup(
                group.name(), count(group, counter), share(group, counter), affected.size() - 1))
        .max(Comparator.comparingDouble(WorstGroup::share));
  }

  private static long count(Audited group, Function<GroupAudit, @Nullable Long> counter) {
    return requireNonNullElse(counter.apply(group.counts()), 0L);
  }

  private static double share(Audited group, Function<GroupAudit, @Nullable Long> counter) {
    long count = count(group, counter);
    return count == 0 ? 0 : (double) count / group.counts().handled();
  }
}
