package io.lagdrill.workflow.run;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.report.ReportWriter;

/**
 * The steps that follow {@link Run#start} or {@link Run#resume} for every run that gets a report:
 * run the phases, audit, write the reports, and then clean up or keep what is on the servers.
 */
public final class RunLifecycle {
  private RunLifecycle() {}

  /** The part that differs between commands: what they show, and which runs they keep. */
  public interface Listener {
    /** Is called once the reports are written. */
    void reported(Analysis analysis);

    /** Returns whether the run's topics and tables are to be deleted now. */
    boolean shouldCleanUp(Analysis analysis);

    /** Is called when lagdrill has failed, before the failure is thrown on. */
    default void failed() {}

    void cleanUpFailed(String why);

    /** Is called if the run's objects stay on the servers. */
    void kept(boolean resumable);
  }

  public static Analysis complete(Run run, Listener listener) throws InterruptedException {
    Analysis analysis;
    try {
      run.runPhases();
      run.auditAfterDrill();
      analysis = ReportWriter.write(run.directory());
    } catch (DrillException failure) {
      listener.failed();
      listener.kept(true);
      throw failure;
    } catch (UsageException damaged) {
      listener.kept(false);
      throw new DrillException(
          "the drill has stopped, but has no report: %s. Mend that and run `lagdrill report %s`; `audit` and `clean` work without it."
              .formatted(damaged.getMessage(), run.directory().path()));
    }
    listener.reported(analysis);
    if (listener.shouldCleanUp(analysis)) {
      cleanUp(run, listener);
    } else {
      listener.kept(!run.directory().read().finished());
    }
    return analysis;
  }

  /** Cleans a run up. A failure to do so does not change the verdict, so it is only reported. */
  public static void cleanUp(Run run, Listener listener) {
    try {
      run.clean();
    } catch (DrillException | UsageException e) {
      listener.cleanUpFailed("The clean-up failed: " + run.redact(String.valueOf(e.getMessage())));
      listener.kept(false);
    }
  }
}
