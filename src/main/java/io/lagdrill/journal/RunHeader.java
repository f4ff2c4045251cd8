package io.lagdrill.journal;

import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.DrillOrigin;
import io.lagdrill.journal.format.HeaderMapper;
import io.lagdrill.journal.format.StoredHeader;

/**
 * Identifies a run. It is the first line of the journal.
 *
 * @param format the format of the whole run directory
 * @param version the version of lagdrill that began the run
 * @param startedMillis the epoch time at which the drill's clock read 0
 * @param origin where the drill file and its secrets came from
 * @param workingDirectory where the drill's commands run, even if {@code resume} or {@code clean}
 *     is called elsewhere
 */
public record RunHeader(
    int format,
    String version,
    long startedMillis,
    RunNames names,
    DrillOrigin origin,
    String workingDirectory) {
  /** The format that this version writes. It reads every earlier format too. */
  public static final int FORMAT = 2;

  /** Creates the header of a run that begins in this process's working directory. */
  public RunHeader(
      int format, String version, long startedMillis, RunNames names, DrillOrigin origin) {
    this(format, version, startedMillis, names, origin, System.getProperty("user.dir"));
  }

  /** Returns the run's id. */
  public String run() {
    return names.drain();
  }

  StoredHeader toStored() {
    return new StoredHeader(
        format,
        version,
        startedMillis,
        HeaderMapper.toStored(names),
        HeaderMapper.toStored(origin),
        workingDirectory);
  }

  static RunHeader fromStored(StoredHeader header) {
    return new RunHeader(
        header.format(),
        header.version(),
        header.startedMillis(),
        HeaderMapper.fromStored(header.names()),
        HeaderMapper.fromStored(header.origin()),
        header.workingDirectory());
  }
}
