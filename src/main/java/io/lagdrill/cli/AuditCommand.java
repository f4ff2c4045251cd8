package io.lagdrill.cli;

import io.lagdrill.analysis.verdict.AuditResult;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.report.ReportWriter;
import io.lagdrill.report.text.TerminalText;
import io.lagdrill.workflow.run.AuditRunner;
import io.lagdrill.workflow.run.Run;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Reconciles Kafka and Postgres again, from the data that is there now.")
final class AuditCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private RunArguments arguments;

  AuditCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  /** The exit code is the audit's alone, whatever the drill's verdict. */
  @Override
  public Integer call() throws InterruptedException {
    try (Run run =
        Run.reopen(arguments.directory(), arguments.set, StderrObserver.context(terminal))) {
      new AuditRunner(run).again();
      AuditResult result = new AuditResult(run.directory().read());
      for (String name : run.drill().groups().keySet()) {
        result.of(name).ifPresent(audit -> terminal.out().println(name + ": " + line(audit)));
      }
      Check check = result.checks().get(0);
      terminal
          .out()
          .println(
              check.result() == Verdict.FAIL
                  ? "The audit FAILED."
                  : StringUtils.capitalize(result.claim()) + ".");
      result
          .unstored()
          .forEach(
              clause ->
                  terminal.out().println(TerminalText.plain(StringUtils.capitalize(clause)) + "."));
      try {
        ReportWriter.write(run.directory());
      } catch (UsageException damaged) {
        terminal.err().println("The reports were not written again: " + damaged.getMessage());
      }
      return ExitCode.of(check.result()).code;
    }
  }

  private static String line(GroupAudit audit) {
    Map<String, @Nullable Long> counts = new LinkedHashMap<>();
    counts.put("acknowledged", audit.acknowledged());
    counts.put("unconfirmed", audit.unconfirmed());
    counts.put("stored", audit.stored());
    counts.put("pending", audit.pending());
    counts.put("rejected", audit.rejected());
    counts.put("changed nothing", audit.unchanged());
    counts.put("lost", audit.lost());
    counts.put("duplicated", audit.duplicated());
    counts.put("reordered", audit.reordered());
    counts.put("corrupt", audit.corrupt());
    StringJoiner line = new StringJoiner(", ");
    counts.forEach(
        (what, count) -> {
          if (count != null) {
            line.add(HumanFormat.exact(count) + " " + what);
          }
        });
    return line.toString();
  }
}
