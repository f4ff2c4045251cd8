package io.lagdrill.cli;

import io.lagdrill.drill.Drill;
import io.lagdrill.plan.Plan;
import io.lagdrill.report.text.PlanTable;
import io.lagdrill.workflow.servers.ServerEnvironment;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Shows a plan and asks whether to run it. A drill that touches only the sandbox starts unasked.
 *
 * @param yes whether {@code --yes} has answered already
 */
record PlanApproval(Terminal terminal, Drill drill, boolean yes, Supplier<Optional<String>> signal)
    implements Consumer<Plan> {
  @Override
  public void accept(Plan plan) {
    if (ServerEnvironment.allSandbox(drill)
        && drill.kafka().registry() == null
        && drill.mirror() == null) {
      plan.warnings().forEach(line -> terminal.err().println("warning: " + line));
      return;
    }
    terminal.err().println(PlanTable.of(plan));
    if (!yes) {
      new ConfirmationPrompt(terminal, () -> signal.get().isPresent()).confirm("Run this drill?");
    }
  }
}
