package io.lagdrill.workflow.run;

import io.lagdrill.plan.Plan;

/** The cause of a {@link UsageException} that a plan's own refusals raised. It lists only those. */
public final class PlanRefusedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  PlanRefusedException(Plan plan) {
    super(String.join("; ", plan.refusals()));
  }
}
