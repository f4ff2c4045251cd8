package io.lagdrill.journal;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One audit of a run.
 *
 * @param elapsed the drill's clock as far as the run had got; a later `resume` outdates the audit
 * @param seconds the time it took
 * @param groups empty if it could not be done
 * @param failure why it could not be done
 */
public record AuditRecord(
    double elapsed, double seconds, Map<String, GroupAudit> groups, @Nullable String failure) {}
