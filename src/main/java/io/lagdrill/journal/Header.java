package io.lagdrill.journal;

import io.lagdrill.clients.RunNames;
import io.lagdrill.drill.file.Origin;

/**
 * The first line of the journal.
 *
 * @param format of the whole run directory
 * @param version of the lagdrill that began the run
 * @param startedMillis the epoch time at which the drill's clock read 0
 * @param origin where the drill file and its secrets came from
 */
public record Header(
    int format, String version, long startedMillis, RunNames names, Origin origin) {
  public static final int FORMAT = 1;

  /** The run's id. */
  public String run() {
    return names.drain();
  }
}
