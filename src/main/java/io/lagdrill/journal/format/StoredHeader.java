package io.lagdrill.journal.format;

import java.util.List;
import java.util.Map;

/** The first line of the journal, which identifies the run and the format of its directory. */
public record StoredHeader(
    int format,
    String version,
    long startedMillis,
    Names names,
    Origin origin,
    String workingDirectory) {

  /** The names of the run's topics, consumer groups and tables on the servers. */
  public record Names(
      String backlog,
      String drain,
      Map<String, String> topics,
      Map<String, String> groups,
      Map<String, String> tables) {}

  /** The drill file and the command-line options that the run began with. */
  public record Origin(
      String file, boolean bundled, List<String> set, double scale, boolean smoke) {}
}
