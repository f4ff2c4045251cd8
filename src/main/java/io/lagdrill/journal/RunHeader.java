package io.lagdrill.journal;

import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.DrillOrigin;

/**
 * The first line of the journal.
 *
 * @param format of the whole run directory
 * @param version of the lagdrill that began the run
 * @param startedMillis the epoch time at which the drill's clock read 0
 * @param origin where the drill file and its secrets came from
 * @param workingDirectory where the team's commands run, wherever `resume` or `clean` is called
 */
public record RunHeader(
    int format,
    String version,
    long startedMillis,
    RunNames names,
    DrillOrigin origin,
    String workingDirectory) {
  /** Format 2 only adds to format 1, so a reader takes what format 1 lacks as unknown. */
  public static final int FORMAT = 2;

  /** Of a run that begins in this process. */
  public RunHeader(
      int format, String version, long startedMillis, RunNames names, DrillOrigin origin) {
    this(format, version, startedMillis, names, origin, System.getProperty("user.dir"));
  }

  /** The run's id. */
  public String run() {
    return names.drain();
  }
}
