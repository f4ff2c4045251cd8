package io.lagdrill.cli;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.JournalWriter;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunLock;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.report.ReportWriter;
import io.lagdrill.workflow.control.ControlChannel;
import io.lagdrill.workflow.control.ControlRequest;
import io.lagdrill.workflow.control.TuneParser;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Steers a live run, or puts a note on any run's timeline.")
final class CtlCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(index = "0", paramLabel = "RUN", description = "The run directory.")
  private Path path;

  @Parameters(
      index = "1",
      paramLabel = "VERB",
      description = "pause, continue, skip, abort, set KEY=VALUE... or note TEXT.")
  private String verb;

  @Parameters(
      index = "2..*",
      paramLabel = "WORD",
      description = {
        "For set: groups.NAME. and then consumers, max_rate, sink.batch, sink.pool or sink.mode, ="
            + " a value."
      })
  private List<String> words = new ArrayList<>();

  @Option(
      names = "--at",
      paramLabel = "WHEN",
      description =
          "For note: time into the run, such as 12m30s, or a time such as 2027-03-06T22:15Z.")
  private @Nullable String at;

  CtlCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    RunDirectory directory = new RunDirectory(path);
    if (!RunLock.wasTaken(directory) && !directory.hasBegun()) {
      throw directory.notARun();
    }
    List<ControlRequest> requests = requests(directory);
    Optional<RunLock> idle = RunLock.tryTake(directory);
    if (idle.isPresent()) {
      try (RunLock _ = idle.get()) {
        noteAfterwards(directory, requests.getFirst());
      }
    } else {
      for (ControlRequest request : requests) {
        if (!new ControlChannel(directory).send(request)) {
          throw new UsageException(
              "the run did not take the request within 10s: it is still starting, or its drill is"
                  + " over");
        }
      }
    }
    terminal.out().println("Done.");
    return ExitCode.PASS.code;
  }

  /**
   * Only `set` and `--at` read the run's files, so a damaged file never keeps a run from being
   * stopped.
   */
  private List<ControlRequest> requests(RunDirectory directory) {
    ControlRequest.Verb known =
        Arrays.stream(ControlRequest.Verb.values())
            .filter(each -> each.name().equalsIgnoreCase(verb))
            .findFirst()
            .orElseThrow(() ->
                new UsageException(
                    "ctl takes pause, continue, skip, abort, set or note, not \"" + verb + "\""));
    boolean takesWords = known == ControlRequest.Verb.SET || known == ControlRequest.Verb.NOTE;
    if (takesWords == words.isEmpty()) {
      throw new UsageException(
          takesWords
              ? "ctl "
                  + verb
                  + " needs "
                  + (known == ControlRequest.Verb.SET ? "KEY=VALUE" : "its text")
              : "ctl " + verb + " takes nothing after it");
    }
    if (at != null && known != ControlRequest.Verb.NOTE) {
      throw new UsageException("--at goes with note only");
    }
    return known == ControlRequest.Verb.SET
        ? TuneParser.requests(directory.read(), words)
        : List.of(
            new ControlRequest(
                known,
                String.join(" ", words),
                at == null ? null : elapsed(at, directory.read()),
                null,
                null));
  }

  private static double elapsed(String when, StoredRun stored) {
    try {
      double elapsed =
          when.matches("\\d{4}-.*")
              ? (OffsetDateTime.parse(when).toInstant().toEpochMilli()
                      - stored.header().startedMillis())
                  / 1000.0
              : Seconds.of(Seconds.parse(when));
      double end = stored.elapsed();
      if (elapsed < 0 || elapsed > end + 2) {
        throw new UsageException(
            "--at " + when + " is outside the run, which has lasted " + HumanFormat.seconds(end));
      }
      return elapsed;
    } catch (DateTimeParseException | IllegalArgumentException e) {
      throw new UsageException(
          "--at takes time into the run, such as 12m30s, or a time such as 2027-03-06T22:15Z: "
              + e.getMessage(),
          e);
    }
  }

  private static void noteAfterwards(RunDirectory directory, ControlRequest request) {
    if (request.verb() != ControlRequest.Verb.NOTE) {
      throw new UsageException(
          "the run in " + directory.path() + " is not live; only a note can be added to it");
    }
    StoredRun stored = directory.read();
    double end = stored.elapsed();
    new JournalWriter(directory, text -> SecretRedactor.redact(text, List.of()))
        .add(
            new TimelineEvent(
                requireNonNullElse(request.at(), end), TimelineEvent.Type.NOTE, request.text()));
    ReportWriter.write(directory);
  }
}
