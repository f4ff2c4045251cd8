package io.lagdrill.cli;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Redaction;
import io.lagdrill.error.Refusal;
import io.lagdrill.journal.Journal;
import io.lagdrill.journal.Ownership;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunRecord;
import io.lagdrill.protocol.Event;
import io.lagdrill.report.Reports;
import io.lagdrill.run.Mailbox;
import io.lagdrill.run.Request;
import io.lagdrill.run.Retuning;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Seconds;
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
    if (!Ownership.wasTaken(directory) && !directory.hasBegun()) {
      throw directory.notARun();
    }
    List<Request> requests = requests(directory);
    Optional<Ownership> idle = Ownership.tryTake(directory);
    if (idle.isPresent()) {
      try (Ownership unused = idle.get()) {
        noteAfterwards(directory, requests.get(0));
      }
    } else {
      for (Request request : requests) {
        if (!new Mailbox(directory).send(request)) {
          throw new Refusal(
              "the run did not take the request within 10s: it is still starting, or its drill is"
                  + " over");
        }
      }
    }
    terminal.out().println("Done.");
    return Exit.PASS.code;
  }

  /**
   * Only `set` and `--at` read the run's files, so no damage to those keeps it from being stopped.
   */
  private List<Request> requests(RunDirectory directory) {
    Request.Verb known =
        Arrays.stream(Request.Verb.values())
            .filter(each -> each.name().equalsIgnoreCase(verb))
            .findFirst()
            .orElseThrow(
                () ->
                    new Refusal(
                        "ctl takes pause, continue, skip, abort, set or note, not \""
                            + verb
                            + "\""));
    boolean takesWords = known == Request.Verb.SET || known == Request.Verb.NOTE;
    if (takesWords == words.isEmpty()) {
      throw new Refusal(
          takesWords
              ? "ctl " + verb + " needs " + (known == Request.Verb.SET ? "KEY=VALUE" : "its text")
              : "ctl " + verb + " takes nothing after it");
    }
    if (at != null && known != Request.Verb.NOTE) {
      throw new Refusal("--at goes with note only");
    }
    return known == Request.Verb.SET
        ? Retuning.requests(directory.read(), words)
        : List.of(
            new Request(
                known,
                String.join(" ", words),
                at == null ? null : elapsed(at, directory.read()),
                null,
                null));
  }

  private static double elapsed(String when, RunRecord record) {
    try {
      double elapsed =
          when.matches("\\d{4}-.*")
              ? (OffsetDateTime.parse(when).toInstant().toEpochMilli()
                      - record.header().startedMillis())
                  / 1000.0
              : Seconds.of(Seconds.parse(when));
      double end = record.progress() == null ? 0 : record.progress().state().elapsed();
      if (elapsed < 0 || elapsed > end + 2) {
        throw new Refusal(
            "--at " + when + " is outside the run, which has lasted " + Human.seconds(end));
      }
      return elapsed;
    } catch (DateTimeParseException | IllegalArgumentException e) {
      throw new Refusal(
          "--at takes time into the run, such as 12m30s, or a time such as 2027-03-06T22:15Z: "
              + e.getMessage(),
          e);
    }
  }

  private static void noteAfterwards(RunDirectory directory, Request request) {
    if (request.verb() != Request.Verb.NOTE) {
      throw new Refusal(
          "the run in " + directory.path() + " is not live; only a note can be added to it");
    }
    RunRecord record = directory.read();
    double end = record.progress() == null ? 0 : record.progress().state().elapsed();
    new Journal(directory, text -> Redaction.of(text, List.of()))
        .add(new Event(requireNonNullElse(request.at(), end), Event.Type.NOTE, request.text()));
    Reports.write(directory);
  }
}
