package io.lagdrill.workflow.run;

import io.lagdrill.plan.Plan;

/**
 * Marks a {@link UsageException} as the plan's refusal. Its message has the reasons without the
 * plan's table.
 */
public final class PlanRefusedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  PlanRefusedException(Plan plan) {
    super(String.join("; ", plan.refusals()));
  }
}
