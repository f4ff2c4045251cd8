package io.lagdrill.workflow.sweep;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.sweep.SweepPlan;
import io.lagdrill.analysis.sweep.SweepPoint;
import io.lagdrill.analysis.sweep.SweepResults;
import io.lagdrill.analysis.sweep.SweepTrial;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.file.DrillSplitter;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.plan.Plan;
import io.lagdrill.report.ReportWriter;
import io.lagdrill.workflow.run.AuditRunner;
import io.lagdrill.workflow.run.KeptBacklog;
import io.lagdrill.workflow.run.Launch;
import io.lagdrill.workflow.run.NewRunDirectory;
import io.lagdrill.workflow.run.Run;
import io.lagdrill.workflow.run.RunContext;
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
public final class SweepRunner {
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

  private final SweepPlan sweep;
  private final Path out;
  private final boolean keep;
  private final Host host;
  private final List<Path> kept = new ArrayList<>();
  private boolean begun;
  private SweepResults.@Nullable Stop stop;
  private int number;

  public SweepRunner(SweepPlan sweep, Path out, boolean keep, Host host) {
    this.sweep = sweep;
    this.out = out;
    this.keep = keep;
    this.host = host;
  }

  public Outcome run() throws InterruptedException {
    NewRunDirectory fresh = NewRunDirectory.create(out);
    host.progress.accept(sweep.outline());
    try {
      if (sweep.whyNoSharedBacklog() == null) {
        onOneBacklog();
      } else {
        rounds(null);
      }
    } catch (UsageException nothingStarted) {
      fresh.discard();
      throw nothingStarted;
    }
    SweepResults results = results();
    results.write(out);
    return new Outcome(results.verdict(), results.summary(), kept);
  }

  private SweepResults results() {
    return new SweepResults(sweep, stop);
  }

  private void onOneBacklog() throws InterruptedException {
    // The sandbox starts a database only for a drill that writes to one.
    SweepPoint builder =
        sweep.points().stream()
            .filter(point -> point.drill().writesToDatabase())
            .findFirst()
            .orElse(sweep.points().get(0));
    host.progress.accept("building the backlog");
    Launch launch =
        begin(
            DrillSplitter.backlog(builder.loaded),
            null,
            BACKLOG,
            new ProgressObserver(host.progress));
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

  private static SweepResults.@Nullable Stop unbuilt(Analysis built) {
    if (built.verdict() == Verdict.ABORTED || built.verdict() == Verdict.INTERRUPTED) {
      return new SweepResults.Stop(
          built.verdict(), "while the backlog was built: " + built.reason());
    }
    return built.view().phases().stream()
            .allMatch(phase -> phase.outcome() == PhaseState.Outcome.DONE)
        ? null
        : new SweepResults.Stop(Verdict.INCONCLUSIVE, built.reason());
  }

  private void rounds(@Nullable KeptBacklog backlog) throws InterruptedException {
    // From the last, which of the two ends of a range is usually the quicker.
    for (SweepPoint point : sweep.round(2)) {
      if (stop != null
          || attempt(point, backlog, "discarded", "a first run, to be discarded").isPresent()) {
        break;
      }
    }
    if (!begun) {
      throw new UsageException(stop != null ? stop.reason() : "the plan refuses every point");
    }
    int runs = sweep.points().size() * sweep.repeat();
    for (int round = 1; round <= sweep.repeat(); round++) {
      for (SweepPoint point : sweep.round(round)) {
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
  private Optional<SweepTrial> attempt(
      SweepPoint point, @Nullable KeptBacklog backlog, String name, String title)
      throws InterruptedException {
    if (stopped()) {
      return Optional.empty();
    }
    host.progress.accept(title + ": " + point.label());
    ProgressObserver observer = new ProgressObserver(host.progress);
    Launch launch;
    try {
      launch =
          begin(
              backlog == null ? point.loaded : DrillSplitter.drain(point.loaded),
              backlog,
              name,
              observer);
    } catch (UsageException refusal) {
      if (!begun && !(refusal.getCause() instanceof Launch.Unfit)) {
        throw refusal;
      }
      if (refusal.getCause() instanceof Launch.Unfit unfit) {
        point.refusal = unfit.getMessage();
        observer.say("refused: " + unfit.getMessage());
      } else if (!stopped()) {
        stop =
            new SweepResults.Stop(
                Verdict.INCONCLUSIVE, name + " could not begin: " + refusal.getMessage());
      }
      return Optional.empty();
    }
    try (Run run = launch.run()) {
      launch.drill();
      new AuditRunner(run).unlessHeavy();
      Analysis analysis = ReportWriter.write(run.directory());
      SweepTrial trial = SweepTrial.of(name, analysis, observer.formingSeconds());
      observer.say(trial.verdict().key() + ": " + trial.reason());
      if (analysis.audit().result() == Verdict.FAIL
          || trial.verdict() == Verdict.ABORTED
          || trial.verdict() == Verdict.INTERRUPTED) {
        stop = new SweepResults.Stop(trial.verdict(), "in " + name + ": " + trial.reason());
      }
      leave(run, stop == null);
      return Optional.of(trial);
    }
  }

  private boolean stopped() {
    host.signal
        .get()
        .ifPresent(
            signal -> stop = new SweepResults.Stop(Verdict.INTERRUPTED, "stopped by " + signal));
    return stop != null;
  }

  private Launch begin(
      LoadedDrill loaded, @Nullable KeptBacklog backlog, String name, ProgressObserver observer) {
    Launch launch =
        Launch.begin(
            loaded,
            backlog,
            out.resolve(name),
            begun ? plan -> {} : host.approval,
            new RunContext(observer, host.signal, host.environment));
    begun = true;
    return launch;
  }

  private void leave(Run run, boolean done) {
    try {
      if (done && !keep) {
        run.clean();
        return;
      }
    } catch (DrillException | UsageException e) {
      host.progress.accept("The clean-up failed: " + run.redact(String.valueOf(e.getMessage())));
    }
    kept.add(run.directory().path());
  }
}
