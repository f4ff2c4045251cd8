package io.lagdrill.core.signal;

import java.util.Locale;

/**
 * What a sink's session is doing inside a transaction, according to Postgres's wait events. Each
 * state has a gauge for each group, which gives the mean number of its sessions in that state.
 */
public enum SessionState {
  /** The session waits for a lock that another transaction holds. */
  LOCKS,
  /** It waits for the write-ahead log to be written, flushed or replicated. */
  WAL,
  /** It waits for pages that are not in Postgres's buffers. */
  READS,
  /** It waits for nothing, so it is running or waiting for a processor. */
  CPU,
  /** It waits for something else on the server, such as a write to a data file. */
  OTHER;

  private static final String PREFIX = "gauge.sessions.";

  public String key(String group) {
    return PREFIX + name().toLowerCase(Locale.ROOT) + "." + group;
  }

  public static boolean isKey(String key) {
    return key.startsWith(PREFIX);
  }
}
