package io.lagdrill.journal;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of one audit of a run.
 *
 * @param elapsed how far the run had got on the drill's clock; a later {@code resume} outdates the
 *     audit
 * @param seconds how long the audit took
 * @param groups each group's result, or empty if the audit could not be completed
 * @param failure why the audit could not be completed
 */
public record AuditRecord(
    double elapsed, double seconds, Map<String, GroupAudit> groups, @Nullable String failure) {}
