package io.lagdrill.cli;

import io.lagdrill.analysis.verdict.AuditResult;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.report.ReportWriter;
import io.lagdrill.report.text.AuditText;
import io.lagdrill.workflow.run.Run;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Reconciles Kafka and Postgres again, from the data that is there now.")
final class AuditCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private RunArguments arguments;

  AuditCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  /** The exit code reflects only the audit, whatever the drill's verdict is. */
  @Override
  public Integer call() throws InterruptedException {
    try (Run run =
        Run.open(arguments.directory(), arguments.set, StderrObserver.context(terminal))) {
      run.auditAgain();
      AuditResult result = new AuditResult(run.directory().read());
      AuditText.lines(result).forEach(terminal.out()::println);
      try {
        ReportWriter.write(run.directory());
      } catch (UsageException damaged) {
        terminal.err().println("The reports were not written again: " + damaged.getMessage());
      }
      return ExitCode.of(result.overall().result()).code;
    }
  }
}
