package io.lagdrill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import java.io.BufferedReader;
import java.io.Console;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point, and the one place where errors become exit codes. */
@Command(
    name = "lagdrill",
    description = "Rehearses a Kafka backlog and its recovery into Postgres.",
    mixinStandardHelpOptions = true,
    versionProvider = VersionProvider.class,
    scope = ScopeType.INHERIT)
public final class Main {
  private Main() {}

  /** Returns each command by its name, in the order that the help lists them. */
  private static Map<String, Function<Terminal, Object>> commands() {
    Map<String, Function<Terminal, Object>> commands = new LinkedHashMap<>();
    commands.put("demo", DemoCommand::new);
    commands.put("init", InitCommand::new);
    commands.put("validate", ValidateCommand::new);
    commands.put("plan", PlanCommand::new);
    commands.put("run", RunCommand::new);
    commands.put("ctl", CtlCommand::new);
    commands.put("resume", ResumeCommand::new);
    commands.put("audit", AuditCommand::new);
    commands.put("report", ReportCommand::new);
    commands.put("forecast", ForecastCommand::new);
    commands.put("compare", CompareCommand::new);
    commands.put("sweep", SweepCommand::new);
    commands.put("safe-rate", SafeRateCommand::new);
    commands.put("sample", SampleCommand::new);
    commands.put("clean", CleanCommand::new);
    commands.put("sandbox", SandboxCommand::new);
    commands.put("worker", WorkerCommand::new);
    commands.put("kubernetes", KubernetesCommand::new);
    commands.put("schema", SchemaCommand::new);
    commands.put("completion", CompletionCommand::new);
    return commands;
  }

  public static void main(String[] args) {
    // The libraries log through java.util.logging, which would otherwise write to the terminal.
    LogManager.getLogManager().reset();
    Thread.setDefaultUncaughtExceptionHandler(Main::uncaught);
    System.exit(
        run(
            new Terminal(
                new PrintWriter(System.out, true, UTF_8),
                new PrintWriter(System.err, true, UTF_8),
                new BufferedReader(new InputStreamReader(System.in, UTF_8)),
                System.getenv(),
                atTerminal()),
            args));
  }

  /** An error on the main thread would otherwise exit with 1, which means that the drill failed. */
  private static void uncaught(Thread thread, Throwable error) {
    boolean main = thread.getName().equals("main");
    try {
      Logger.getLogger(Main.class.getName())
          .log(Level.SEVERE, thread.getName() + " stopped", error);
      if (main) {
        System.err.println(
            "lagdrill failed: " + DrillException.explain(error.getClass().getSimpleName(), error));
      }
    } finally {
      if (main) {
        Runtime.getRuntime().halt(ExitCode.BROKEN.code);
      }
    }
  }

  @SuppressWarnings("SystemConsoleNull") // From Java 25 on, a pipe has no console.
  private static boolean atTerminal() {
    Console console = System.console();
    return console != null && console.isTerminal();
  }

  static int run(Terminal terminal, String... args) {
    CommandLine line = new CommandLine(new Main());
    Map<String, Function<Terminal, Object>> commands = commands();
    // Registering a command with picocli is slow, so a call that names one command registers no
    // other.
    if (args.length > 0 && commands.containsKey(args[0]) && !args[0].equals("completion")) {
      commands.keySet().retainAll(Set.of(args[0]));
    }
    commands.forEach((name, command) -> line.addSubcommand(name, command.apply(terminal)));
    return line.setOut(terminal.out())
        .setErr(terminal.err())
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler(
            (error, command, parsed) -> explain(error, terminal.err()).code)
        .execute(args);
  }

  private static ExitCode explain(Exception error, PrintWriter err) {
    if (error instanceof UsageException) {
      err.println(error.getMessage());
      return ExitCode.NOT_STARTED;
    }
    if (error instanceof DrillException) {
      err.println("lagdrill failed: " + error.getMessage());
    } else {
      error.printStackTrace(err);
    }
    return ExitCode.BROKEN;
  }
}
