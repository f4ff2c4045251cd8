package io.lagdrill.report.text;

import static io.lagdrill.core.unit.HumanFormat.exact;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.lagdrill.analysis.verdict.AuditResult;
import io.lagdrill.analysis.verdict.AuditScope;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.analysis.verdict.VerdictReason;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.journal.GroupAudit;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Puts an audit's result into words. */
public final class AuditText {
  /** This is why a matching row count proves less than an audit of each message. */
  public static final String COUNT_CAVEAT = "a loss and a duplicate would cancel out";

  private static final int MAX_LISTED_GROUPS = 3;

  private AuditText() {}

  /**
   * Returns the lines that `lagdrill audit` prints: each group's counts, and then the conclusions.
   */
  public static List<String> lines(AuditResult audit) {
    List<String> lines = new ArrayList<>();
    audit.audited().forEach(group -> lines.add(group.name() + ": " + allCounts(group.counts())));
    lines.add(
        audit.overall().result() == Verdict.FAIL
            ? "The audit FAILED."
            : sentence(claim(audit.coverage())));
    audit.unstored().forEach(reason -> lines.add(sentence(VerdictText.of(reason))));
    return lines;
  }

  private static String sentence(String clause) {
    return TerminalText.plain(StringUtils.capitalize(clause)) + ".";
  }

  private static String allCounts(GroupAudit audit) {
    StringJoiner counts = new StringJoiner(", ");
    addIfKnown(counts, audit.acknowledged(), "acknowledged");
    addIfKnown(counts, audit.unconfirmed(), "unconfirmed");
    addIfKnown(counts, audit.stored(), "stored");
    addIfKnown(counts, audit.pending(), "pending");
    addIfKnown(counts, audit.rejected(), "rejected");
    addIfKnown(counts, audit.unchanged(), "changed nothing");
    addIfKnown(counts, audit.lost(), "lost");
    addIfKnown(counts, audit.duplicated(), "duplicated");
    addIfKnown(counts, audit.reordered(), "reordered");
    addIfKnown(counts, audit.corrupt(), "corrupt");
    return counts.toString();
  }

  /** Returns a group's audit in a few words, such as "clean, 1,000 stored". */
  static String summary(GroupAudit audit, AuditScope scope) {
    StringJoiner parts = new StringJoiner(", ");
    audit.findings().forEach(parts::add);
    if (audit.findings().isEmpty()) {
      parts.add(
          switch (scope) {
            case MESSAGES -> "clean";
            case COUNT -> "row count matches";
            case NOTHING -> "not audited";
          });
      addIfKnown(parts, audit.stored(), "stored");
    }
    addIfAny(parts, audit.pending(), "pending");
    addIfAny(parts, audit.rejected(), "rejected");
    addIfAny(parts, audit.unchanged(), "changed nothing");
    return parts.toString();
  }

  private static void addIfKnown(StringJoiner parts, @Nullable Long count, String label) {
    if (count != null) {
      parts.add(exact(count) + " " + label);
    }
  }

  /** Adds a count with its label, unless the count is unknown or zero. */
  public static void addIfAny(StringJoiner parts, @Nullable Long count, String label) {
    if (count != null && count > 0) {
      addIfKnown(parts, count, label);
    }
  }

  static String failure(Check audit) {
    return "the audit found " + CheckText.observed(audit);
  }

  static String findings(List<AuditResult.Audited> groups) {
    return groups.stream()
        .map(group ->
            "%s in %s%s"
                .formatted(
                    String.join(", ", group.counts().findings()),
                    group.name(),
                    group.scope() == AuditScope.COUNT ? ", by its row count" : ""))
        .collect(joining("; "));
  }

  static String incomplete(@Nullable String failure) {
    return "the audit could not be completed: "
        + requireNonNullElse(failure, "it covered no group");
  }

  /** Returns what the check of one scope observed when it passed. */
  static String clean(AuditResult.Coverage coverage) {
    return coverage.scope() == AuditScope.MESSAGES
        ? "no findings" + namesUnlessAll(" in ", coverage)
        : claim(coverage);
  }

  /** Returns what an audit without findings has shown, as a clause for each scope. */
  static String claim(List<AuditResult.Coverage> coverage) {
    return coverage.stream().map(AuditText::claim).collect(joining("; "));
  }

  private static String claim(AuditResult.Coverage coverage) {
    return switch (coverage.scope()) {
      case MESSAGES -> "the audit is clean" + namesUnlessAll(" for ", coverage);
      case COUNT ->
          "the row count matches" + namesUnlessAll(" for ", coverage) + ", though " + COUNT_CAVEAT;
      case NOTHING -> "the messages of " + names(coverage.groups()) + " are not audited";
    };
  }

  private static String namesUnlessAll(String preposition, AuditResult.Coverage coverage) {
    return coverage.allGroups() ? "" : preposition + names(coverage.groups());
  }

  static String names(List<String> groups) {
    if (groups.size() > MAX_LISTED_GROUPS) {
      return groups.size() + " groups";
    }
    int last = groups.size() - 1;
    return last == 0
        ? groups.getFirst()
        : String.join(", ", groups.subList(0, last)) + " and " + groups.get(last);
  }

  static String rejected(VerdictReason.Rejected it) {
    AuditResult.WorstGroup worst = it.worst();
    return rejected(worst.name(), worst.messages(), worst.share(), it.failure())
        + otherGroups(worst);
  }

  static String rejected(String group, long messages, double share, @Nullable String failure) {
    return "the database rejected %s of the messages of %s (%s)%s"
        .formatted(
            percent(share),
            group,
            exact(messages),
            failure == null ? "" : ", most often with: " + failure);
  }

  static String unchanged(VerdictReason.Unchanged it) {
    AuditResult.WorstGroup worst = it.worst();
    return "%s of the statements of %s changed nothing (%s matched no row, or met a conflict)%s"
        .formatted(
            percent(worst.share()), worst.name(), exact(worst.messages()), otherGroups(worst));
  }

  static String uncounted(VerdictReason.Uncounted it) {
    return "it is not known how many of the statements of " + it.group() + " changed a row";
  }

  private static String otherGroups(AuditResult.WorstGroup worst) {
    return worst.otherGroups() == 0
        ? ""
        : ", and this also happened in " + HumanFormat.countOf(worst.otherGroups(), "other group");
  }

  /** Keeps the decimals of a share that is small or almost whole. */
  static String percent(double share) {
    return share < 0.1 || share > 0.99 ? HumanFormat.share(share) : HumanFormat.percent(share);
  }
}
