package io.lagdrill.workflow.sweep;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.sweep.SweepContradictions;
import io.lagdrill.analysis.sweep.SweepPlan;
import io.lagdrill.analysis.sweep.SweepPoint;
import io.lagdrill.analysis.sweep.SweepResults;
import io.lagdrill.analysis.sweep.SweepTrial;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.file.BacklogDrainSplitter;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.plan.Plan;
import io.lagdrill.report.SweepReportWriter;
import io.lagdrill.report.text.SweepText;
import io.lagdrill.report.text.VerdictText;
import io.lagdrill.workflow.run.KeptBacklog;
import io.lagdrill.workflow.run.NewRunDirectory;
import io.lagdrill.workflow.run.PlanRefusedException;
import io.lagdrill.workflow.run.Run;
import io.lagdrill.workflow.run.RunContext;
import io.lagdrill.workflow.run.RunLifecycle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the runs of a sweep. A run that misses its budget or an expectation is a result like
 * any other, and is cleaned up. A run that is aborted or interrupted, or whose audit finds
 * something, ends the sweep and is kept.
 */
public final class SweepRunner {
  /**
   * What a sweep needs from the command that started it.
   *
   * @param approval is shown the plan of the first run, and refuses it by throwing
   * @param signal gives the name of the signal that has asked the process to stop, if one has
   */
  public record Context(
      Consumer<String> progress,
      Consumer<Plan> approval,
      Supplier<Optional<String>> signal,
      Map<String, String> environment) {}

  /**
   * How the sweep ended.
   *
   * @param kept the runs that still have something on the servers, in the order to clean them
   */
  public record Outcome(Verdict verdict, String summary, List<Path> kept) {}

  private final SweepPlan sweep;
  private final Path out;
  private final boolean keep;
  private final Context context;
  private final List<Path> kept = new ArrayList<>();
  private boolean started;
  private SweepResults.@Nullable Stop stop;

  public SweepRunner(SweepPlan sweep, Path out, boolean keep, Context context) {
    this.sweep = sweep;
    this.out = out;
    this.keep = keep;
    this.context = context;
  }

  public Outcome run() throws InterruptedException {
    NewRunDirectory created = NewRunDirectory.create(out);
    context.progress.accept(SweepText.outline(sweep));
    try {
      if (sweep.whyNoSharedBacklog() == null) {
        runOnSharedBacklog();
      } else {
        runRounds(null);
      }
    } catch (UsageException nothingStarted) {
      created.discard();
      throw nothingStarted;
    } catch (DrillException failure) {
      kept.forEach(run ->
          context.progress.accept("This run is kept on the servers until it is cleaned: " + run));
      throw failure;
    }
    SweepResults results = results();
    SweepReportWriter.write(results, out);
    return new Outcome(results.verdict(), new SweepText(results).summary(), kept);
  }

  private SweepResults results() {
    return new SweepResults(sweep, stop);
  }

  private void runOnSharedBacklog() throws InterruptedException {
    // The sandbox starts a database only for a drill that writes to one.
    SweepPoint builder =
        sweep.points().stream()
            .filter(point -> point.drill().usesDatabase())
            .findFirst()
            .orElse(sweep.points().getFirst());
    context.progress.accept("building the backlog");
    ProgressObserver observer = new ProgressObserver(context.progress);
    try (Run run = start(BacklogDrainSplitter.backlog(builder.loaded), null, "backlog", observer)) {
      run.runPhases();
      stop = stopUnlessBuilt(Analysis.of(run.directory().read()));
      if (stop == null) {
        try (KeptBacklog backlog = run.keepBacklog()) {
          runRounds(backlog);
        }
      }
      TrialListener listener = new TrialListener("backlog", observer);
      if (results().verdict() == Verdict.PASS && kept.isEmpty() && !keep) {
        RunLifecycle.cleanUp(run, listener);
      } else {
        listener.kept(false);
      }
    }
  }

  private static SweepResults.@Nullable Stop stopUnlessBuilt(Analysis backlog) {
    if (backlog.verdict() == Verdict.ABORTED || backlog.verdict() == Verdict.INTERRUPTED) {
      return new SweepResults.Stop(
          backlog.verdict(), "while the backlog was built: " + VerdictText.reason(backlog));
    }
    return backlog.view().phases().stream()
            .allMatch(phase -> phase.outcome() == PhaseState.Outcome.DONE)
        ? null
        : new SweepResults.Stop(Verdict.INCONCLUSIVE, VerdictText.reason(backlog));
  }

  private void runRounds(@Nullable KeptBacklog backlog) throws InterruptedException {
    // The discarded run takes the last point that its plan allows, which is usually the quickest.
    for (SweepPoint point : sweep.reversed()) {
      if (stop != null
          || runTrial(point, backlog, "discarded", "a first run, to be discarded").isPresent()) {
        break;
      }
    }
    if (!started) {
      throw new UsageException(stop != null ? stop.reason() : "the plan refuses every point");
    }
    int runs = sweep.points().size() * sweep.repeat();
    int number = 0;
    for (int round = 1; round <= sweep.repeat(); round++) {
      for (SweepPoint point : sweep.round(round)) {
        number++;
        if (stop == null && point.refusal == null) {
          String name =
              "point-"
                  + (sweep.points().indexOf(point) + 1)
                  + (sweep.repeat() == 1 ? "" : "-run-" + round);
          runTrial(point, backlog, name, "run " + number + " of " + runs)
              .ifPresent(point.trials::add);
          SweepReportWriter.write(results(), out);
        }
      }
    }
    repeatContradictions(backlog);
  }

  /** A repeat can change a verdict, and so show another contradiction. */
  private void repeatContradictions(@Nullable KeptBacklog backlog) throws InterruptedException {
    while (stop == null) {
      SweepPoint point =
          SweepContradictions.unconfirmed(sweep.points()).stream()
              .min(Comparator.comparingInt(each -> each.trials.size()))
              .orElse(null);
      if (point == null) {
        return;
      }
      String name =
          "point-" + (sweep.points().indexOf(point) + 1) + "-run-" + (point.trials.size() + 1);
      runTrial(point, backlog, name, "a repeat, because the verdicts contradict each other")
          .ifPresent(point.trials::add);
      SweepReportWriter.write(results(), out);
    }
  }

  /** Returns empty if the run never began. */
  private Optional<SweepTrial> runTrial(
      SweepPoint point, @Nullable KeptBacklog backlog, String name, String title)
      throws InterruptedException {
    if (stopIfSignalled()) {
      return Optional.empty();
    }
    context.progress.accept(title + ": " + point.label());
    ProgressObserver observer = new ProgressObserver(context.progress);
    Run run;
    try {
      run =
          start(
              backlog == null ? point.loaded : BacklogDrainSplitter.drain(point.loaded),
              backlog,
              name,
              observer);
    } catch (UsageException refusal) {
      if (refusal.getCause() instanceof PlanRefusedException byPlan) {
        point.refusal = byPlan.getMessage();
        observer.progress("refused: " + byPlan.getMessage());
      } else if (!started) {
        throw refusal;
      } else if (!stopIfSignalled()) {
        stop =
            new SweepResults.Stop(
                Verdict.INCONCLUSIVE, name + " could not begin: " + refusal.getMessage());
      }
      return Optional.empty();
    }
    try (run) {
      Analysis analysis = RunLifecycle.complete(run, new TrialListener(name, observer));
      return Optional.of(
          SweepTrial.of(name, analysis, VerdictText.reason(analysis), observer.formingSeconds()));
    }
  }

  private boolean stopIfSignalled() {
    context
        .signal
        .get()
        .ifPresent(
            signal -> stop = new SweepResults.Stop(Verdict.INTERRUPTED, "stopped by " + signal));
    return stop != null;
  }

  private Run start(
      LoadedDrill loaded, @Nullable KeptBacklog backlog, String name, ProgressObserver observer) {
    Run run =
        Run.start(
            loaded,
            backlog,
            out.resolve(name),
            started ? plan -> {} : context.approval,
            new RunContext(observer, context.signal, context.environment));
    started = true;
    return run;
  }

  /** Decides whether one run ends the sweep, and notes it if it is kept. */
  private final class TrialListener implements RunLifecycle.Listener {
    private final String name;
    private final ProgressObserver observer;

    TrialListener(String name, ProgressObserver observer) {
      this.name = name;
      this.observer = observer;
    }

    @Override
    public void reported(Analysis analysis) {
      Verdict verdict = analysis.verdict();
      String reason = VerdictText.reason(analysis);
      observer.progress(verdict.key() + ": " + reason);
      if (analysis.audit().result() == Verdict.FAIL
          || verdict == Verdict.ABORTED
          || verdict == Verdict.INTERRUPTED) {
        stop = new SweepResults.Stop(verdict, "in " + name + ": " + reason);
      }
    }

    @Override
    public boolean shouldCleanUp(Analysis analysis) {
      return stop == null && !keep;
    }

    @Override
    public void cleanUpFailed(String why) {
      context.progress.accept(why);
    }

    @Override
    public void kept(boolean resumable) {
      kept.add(out.resolve(name));
    }
  }
}
