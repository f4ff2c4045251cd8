package io.lagdrill.analysis.compare;

import io.lagdrill.analysis.verdict.AuditScope;
import io.lagdrill.analysis.verdict.VerdictReason;

/** A reason why two runs, or some of their results, cannot be compared. */
public sealed interface ComparisonObstacle {
  /** The figures of a smoke run say nothing about production. */
  record SmokeRun(String run) implements ComparisonObstacle {}

  /** A run has no recovery that a budget applies to. */
  record NoRecovery(String run) implements ComparisonObstacle {}

  /** An intervention, such as a pause or a resume, invalidated a run's recovery time. */
  record DisturbedRecovery(String run, String by) implements ComparisonObstacle {}

  /** A run was interrupted before it caught up. */
  record InterruptedRecovery(String run) implements ComparisonObstacle {}

  /** The runs have no group of the same name. */
  record NoCommonGroup() implements ComparisonObstacle {}

  /** The mean size of a group's messages differs. */
  record MessageSizeChanged(String group, double bytesBefore, double bytesAfter)
      implements ComparisonObstacle {}

  /** The backlog of a group differs. */
  record BacklogChanged(String group, double before, double after) implements ComparisonObstacle {}

  /** The rate of live traffic during the recovery differs. */
  record TrafficChanged(double before, double after) implements ComparisonObstacle {}

  /** The latest run, or else the one before it, has no complete audit. */
  record AuditMissing(boolean inLatest) implements ComparisonObstacle {}

  /** The audits compared different things for a group. */
  record AuditScopeChanged(String group, AuditScope before, AuditScope after)
      implements ComparisonObstacle {}

  /** The database rejected so many messages in the latest run that it did less work. */
  record TooManyRejections(VerdictReason.Rejected rejected) implements ComparisonObstacle {}
}
