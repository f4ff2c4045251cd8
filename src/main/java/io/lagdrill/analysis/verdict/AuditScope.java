package io.lagdrill.analysis.verdict;

import io.lagdrill.drill.Group;
import java.util.Locale;

/** What the audit compares for a group. */
public enum AuditScope {
  /** It compares every acknowledged message with a row or a receipt. */
  MESSAGES,
  /** It compares the number of messages with the rows that an external application added. */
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
