package io.lagdrill.sweep;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.Verdict;
import io.lagdrill.drill.file.Halves;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.plan.Plan;
import io.lagdrill.report.Reports;
import io.lagdrill.run.Auditing;
import io.lagdrill.run.KeptBacklog;
import io.lagdrill.run.Launch;
import io.lagdrill.run.NewDirectory;
import io.lagdrill.run.Run;
import io.lagdrill.run.Surroundings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries a sweep out. A run that fails its budget or an expectation is a result like any other,
 * and is cleaned up. One that is aborted, interrupted or has an audit finding ends the sweep, and
 * is kept.
 */
public final class Sweeping {
  private static final String BACKLOG = "backlog";

  /**
   * What a sweep needs from whoever started it.
   *
   * @param approval shown the plan of the first run; refuses by throwing
   * @param signal the name of the signal that has asked the process to stop, if one has
   */
  public record Host(
      Consumer<String> progress,
      Consumer<Plan> approval,
      Supplier<Optional<String>> signal,
      Map<String, String> environment) {}

  /**
   * How it ended.
   *
   * @param kept the runs that still have something on the servers, in the order to clean them
   */
  public record Outcome(Verdict verdict, String summary, List<Path> kept) {}

  private final Sweep sweep;
  private final Path out;
  private final boolean keep;
  private final Host host;
  private final List<Path> kept = new ArrayList<>();
  private boolean begun;
  private Results.@Nullable Stop stop;
  private int number;

  public Sweeping(Sweep sweep, Path out, boolean keep, Host host) {
    this.sweep = sweep;
    this.out = out;
    this.keep = keep;
    this.host = host;
  }

  public Outcome run() throws InterruptedException {
    NewDirectory fresh = NewDirectory.create(out);
    host.progress.accept(sweep.outline());
    try {
      if (sweep.whyWhole() == null) {
        onOneBacklog();
      } else {
        rounds(null);
      }
    } catch (Refusal nothingStarted) {
      fresh.discard();
      throw nothingStarted;
    }
    Results results = results();
    results.write(out);
    return new Outcome(results.verdict(), results.summary(), kept);
  }

  private Results results() {
    return new Results(sweep, stop);
  }

  private void onOneBacklog() throws InterruptedException {
    // The sandbox starts a database only for a drill that writes to one.
    Point builder =
        sweep.points().stream()
            .filter(point -> point.drill().writesToDatabase())
            .findFirst()
            .orElse(sweep.points().get(0));
    host.progress.accept("building the backlog");
    Launch launch =
        begin(Halves.backlog(builder.loaded), null, BACKLOG, new Commentary(host.progress));
    try (Run run = launch.run()) {
      launch.drill();
      stop = unbuilt(Analysis.of(run.directory().read()));
      if (stop == null) {
        try (KeptBacklog backlog = KeptBacklog.of(run)) {
          rounds(backlog);
        }
      }
      leave(run, results().verdict() == Verdict.PASS && kept.isEmpty());
    }
  }

  private static Results.@Nullable Stop unbuilt(Analysis built) {
    if (built.verdict() == Verdict.ABORTED || built.verdict() == Verdict.INTERRUPTED) {
      return new Results.Stop(built.verdict(), "while the backlog was built: " + built.reason());
    }
    return built.facts().phases().stream()
            .allMatch(phase -> phase.outcome() == PhaseRecord.Outcome.DONE)
        ? null
        : new Results.Stop(Verdict.INCONCLUSIVE, built.reason());
  }

  private void rounds(@Nullable KeptBacklog backlog) throws InterruptedException {
    // From the last, which of the two ends of a range is usually the quicker.
    for (Point point : sweep.round(2)) {
      if (stop != null
          || attempt(point, backlog, "discarded", "a first run, to be discarded").isPresent()) {
        break;
      }
    }
    if (!begun) {
      throw new Refusal(stop != null ? stop.reason() : "the plan refuses every point");
    }
    int runs = sweep.points().size() * sweep.repeat();
    for (int round = 1; round <= sweep.repeat(); round++) {
      for (Point point : sweep.round(round)) {
        number++;
        if (stop == null && point.refusal == null) {
          String name =
              "point-"
                  + (sweep.points().indexOf(point) + 1)
                  + (sweep.repeat() == 1 ? "" : "-run-" + round);
          attempt(point, backlog, name, "run " + number + " of " + runs)
              .ifPresent(point.trials::add);
          results().write(out);
        }
      }
    }
  }

  /** Empty if the run never began. */
  private Optional<Trial> attempt(
      Point point, @Nullable KeptBacklog backlog, String name, String title)
      throws InterruptedException {
    if (stopped()) {
      return Optional.empty();
    }
    host.progress.accept(title + ": " + point.label());
    Commentary commentary = new Commentary(host.progress);
    Launch launch;
    try {
      launch =
          begin(
              backlog == null ? point.loaded : Halves.drain(point.loaded),
              backlog,
              name,
              commentary);
    } catch (Refusal refusal) {
      if (!begun && !(refusal.getCause() instanceof Launch.Unfit)) {
        throw refusal;
      }
      if (refusal.getCause() instanceof Launch.Unfit unfit) {
        point.refusal = unfit.getMessage();
        commentary.say("refused: " + unfit.getMessage());
      } else if (!stopped()) {
        stop =
            new Results.Stop(
                Verdict.INCONCLUSIVE, name + " could not begin: " + refusal.getMessage());
      }
      return Optional.empty();
    }
    try (Run run = launch.run()) {
      launch.drill();
      new Auditing(run).unlessHeavy();
      Analysis analysis = Reports.write(run.directory());
      Trial trial = Trial.of(name, analysis, commentary.formingSeconds());
      commentary.say(trial.verdict().key() + ": " + trial.reason());
      if (analysis.audit().result() == Verdict.FAIL
          || trial.verdict() == Verdict.ABORTED
          || trial.verdict() == Verdict.INTERRUPTED) {
        stop = new Results.Stop(trial.verdict(), "in " + name + ": " + trial.reason());
      }
      leave(run, stop == null);
      return Optional.of(trial);
    }
  }

  private boolean stopped() {
    host.signal
        .get()
        .ifPresent(signal -> stop = new Results.Stop(Verdict.INTERRUPTED, "stopped by " + signal));
    return stop != null;
  }

  private Launch begin(
      LoadedDrill loaded, @Nullable KeptBacklog backlog, String name, Commentary commentary) {
    Launch launch =
        Launch.begin(
            loaded,
            backlog,
            out.resolve(name),
            begun ? plan -> {} : host.approval,
            new Surroundings(commentary, host.signal, host.environment));
    begun = true;
    return launch;
  }

  private void leave(Run run, boolean done) {
    try {
      if (done && !keep) {
        run.clean();
        return;
      }
    } catch (Failure | Refusal e) {
      host.progress.accept("The clean-up failed: " + run.redact(String.valueOf(e.getMessage())));
    }
    kept.add(run.directory().path());
  }
}
