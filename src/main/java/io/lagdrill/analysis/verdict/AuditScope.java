package io.lagdrill.analysis.verdict;

import io.lagdrill.drill.Group;
import java.util.Locale;

/** What the audit compares for a group. */
public enum AuditScope {
  /** Every message that the brokers acknowledged, against a row or a receipt. */
  MESSAGES,
  /** The number of those, against the rows that the team's application added. */
  COUNT,
  NOTHING;

  public static AuditScope of(Group group) {
    if (group.writesToDatabase()) {
      return MESSAGES;
    }
    return group.external() != null && group.external().count() != null ? COUNT : NOTHING;
  }

  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
