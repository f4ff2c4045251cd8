package io.lagdrill.analysis.verdict;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Phase;
import io.lagdrill.journal.AuditRecord;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.StoredRun;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a run's latest audit allows to be said. It calls clean only what the audit compared. */
public record AuditResult(StoredRun run) {
  /** Without an expectation on `rejected`, a larger share of a group's messages is inconclusive. */
  private static final double TOLERATED_REJECTIONS = 0.01;

  private static final String CLEAN = "a clean audit";
  private static final int MOST_NAMES = 3;

  public Optional<GroupAudit> of(String group) {
    return Optional.ofNullable(run.audit())
        .map(audit -> audit.groups().get(group))
        .map(audit -> checked(group) == AuditScope.COUNT ? audit.ofCountAlone() : audit);
  }

  public AuditScope checked(String group) {
    return AuditScope.of(run.drill().group(group));
  }

  /** The groups for which the audit compares something. */
  public List<String> groups(AuditScope checked) {
    return run.drill().groups().keySet().stream()
        .filter(group -> checked(group) == checked)
        .toList();
  }

  /**
   * The first stands for the audit as a whole. Others follow for the groups that it checks less.
   */
  public List<Check> checks() {
    AuditRecord audit = run.audit();
    if (audit == null) {
      return List.of(Check.open(CLEAN, "the run has not been audited"));
    }
    String findings =
        run.drill().groups().keySet().stream()
            .flatMap(
                name ->
                    of(name)
                        .map(GroupAudit::findings)
                        .filter(found -> !found.isEmpty())
                        .map(
                            found ->
                                String.join(", ", found)
                                    + " in "
                                    + name
                                    + (checked(name) == AuditScope.COUNT
                                        ? ", by its row count"
                                        : ""))
                        .stream())
            .collect(joining("; "));
    if (!findings.isEmpty()) {
      return List.of(Check.of(CLEAN, null, findings, false));
    }
    if (audit.failure() != null || audit.groups().isEmpty()) {
      return List.of(
          Check.open(
              CLEAN, "it could not be done: " + requireNonNullElse(audit.failure(), "no group")));
    }
    List<Check> checks = new ArrayList<>();
    if (!groups(AuditScope.MESSAGES).isEmpty()) {
      checks.add(Check.of(CLEAN, 0.0, "no findings" + scope(AuditScope.MESSAGES, " in "), true));
    }
    if (!groups(AuditScope.COUNT).isEmpty()) {
      checks.add(Check.of("a matching row count", 0.0, claim(AuditScope.COUNT), true));
    }
    if (!groups(AuditScope.NOTHING).isEmpty()) {
      checks.add(
          Check.skipped(
              checks.isEmpty() ? CLEAN : "an audit of " + names(AuditScope.NOTHING),
              "not audited: there are no rows to compare"));
    }
    return checks;
  }

  /** What an audit with no findings has shown, as a clause. */
  public String claim() {
    return Arrays.stream(AuditScope.values())
        .filter(checked -> !groups(checked).isEmpty())
        .map(this::claim)
        .collect(joining("; "));
  }

  private String claim(AuditScope checked) {
    return switch (checked) {
      case MESSAGES -> "the audit is clean" + scope(checked, " for ");
      case COUNT ->
          "the row count matches"
              + scope(checked, " for ")
              + ", though a loss and a double would cancel out";
      case NOTHING -> "the messages of " + names(checked) + " are not audited";
    };
  }

  /** Names the groups, unless they are all that there are. */
  private String scope(AuditScope checked, String preposition) {
    return groups(checked).size() == run.drill().groups().size()
        ? ""
        : preposition + names(checked);
  }

  private String names(AuditScope checked) {
    List<String> names = groups(checked);
    int last = names.size() - 1;
    if (names.size() > MOST_NAMES) {
      return names.size() + " groups";
    }
    return last == 0
        ? names.get(0)
        : String.join(", ", names.subList(0, last)) + " and " + names.get(last);
  }

  /**
   * The messages that reached a sink and were not stored, or may not have been, in a clause for
   * each kind.
   */
  public List<String> unstored() {
    return Stream.of(rejections(), noOps(), uncounted()).flatMap(Optional::stream).toList();
  }

  /** The largest share of a group's messages that the database rejected; empty without an audit. */
  OptionalDouble rejectedShare() {
    return run.drill().groups().keySet().stream()
        .flatMap(group -> of(group).stream())
        .mapToDouble(audit -> share(audit, audit.rejected()))
        .max();
  }

  /** Why so many rejections leave the drill's question open, if they do. */
  public Optional<String> tooManyRejections() {
    boolean expected =
        run.drill().expect().stream()
            .anyMatch(one -> one.isOnRejected() && coversTheDrain(one.during()));
    return expected || rejectedShare().orElse(0) <= TOLERATED_REJECTIONS
        ? Optional.empty()
        : rejections();
  }

  /** Whether some phases are all of those, warm-up aside, in which consumers write. */
  private boolean coversTheDrain(List<String> during) {
    return during.isEmpty()
        || run.drill().phases().stream()
            .filter(phase -> phase.kind() != Phase.Kind.WARMUP)
            .filter(
                phase ->
                    !(phase instanceof Phase.Backlog backlog)
                        || backlog.consumers().activity() == ConsumerActivity.RUNNING)
            .allMatch(phase -> during.stream().anyMatch(phase::is));
  }

  /** Names a `sql` sink of which it is not known whether its statements stored anything. */
  private Optional<String> uncounted() {
    return groups(AuditScope.MESSAGES).stream()
        .filter(
            name ->
                run.drill().group(name).runsUserSql()
                    && of(name).filter(audit -> audit.unchanged() == null).isPresent())
        .findFirst()
        .map(name -> "it is not known how many of the statements of " + name + " changed a row");
  }

  private Optional<String> rejections() {
    return worst(GroupAudit::rejected)
        .map(
            name -> {
              GroupAudit audit = of(name).orElseThrow();
              return "the database rejected %s of the messages of %s (%s)%s%s"
                  .formatted(
                      percent(share(audit, audit.rejected())),
                      name,
                      HumanFormat.exact(requireNonNull(audit.rejected())),
                      audit.rejection() == null ? "" : ", most often with: " + audit.rejection(),
                      others(GroupAudit::rejected));
            });
  }

  private Optional<String> noOps() {
    return worst(GroupAudit::unchanged)
        .map(
            name -> {
              GroupAudit audit = of(name).orElseThrow();
              return "%s of the statements of %s changed nothing (%s matched no row, or met a conflict)%s"
                  .formatted(
                      percent(share(audit, audit.unchanged())),
                      name,
                      HumanFormat.exact(requireNonNull(audit.unchanged())),
                      others(GroupAudit::unchanged));
            });
  }

  private List<String> having(Function<GroupAudit, @Nullable Long> count) {
    return run.drill().groups().keySet().stream()
        .filter(name -> of(name).map(count).orElse(0L) > 0)
        .toList();
  }

  private Optional<String> worst(Function<GroupAudit, @Nullable Long> count) {
    return having(count).stream()
        .max(
            Comparator.comparingDouble(
                name -> of(name).map(audit -> share(audit, count.apply(audit))).orElseThrow()));
  }

  private String others(Function<GroupAudit, @Nullable Long> count) {
    int others = having(count).size() - 1;
    return others == 0 ? "" : ", and the same befell " + HumanFormat.many(others, "other group");
  }

  private static double share(GroupAudit audit, @Nullable Long count) {
    return count == null || count == 0 ? 0 : (double) count / audit.handled();
  }

  private static String percent(double share) {
    return share < 0.1 || share > 0.99 ? HumanFormat.share(share) : HumanFormat.percent(share);
  }
}
