package io.lagdrill.core.signal;

import static io.lagdrill.core.unit.Dimension.BYTES;
import static io.lagdrill.core.unit.Dimension.BYTE_RATE;
import static io.lagdrill.core.unit.Dimension.COUNT;
import static io.lagdrill.core.unit.Dimension.RATE;
import static io.lagdrill.core.unit.Dimension.SECONDS;
import static io.lagdrill.core.unit.Dimension.SHARE;

import io.lagdrill.core.unit.Dimension;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A built-in signal. In a drill file, {@code DB_POOL_USED} is written {@code db.pool_used}. */
public enum Signal {
  LAG(
      Source.OFFSETS,
      Scope.WORST_GROUP,
      COUNT,
      "messages that the group furthest behind has not committed"),
  LAG_GROWTH(
      Source.OFFSETS, Scope.WORST_GROUP, RATE, "how fast lag changes; below 0 while it shrinks"),
  LAG_AGE(
      Source.OFFSETS,
      Scope.WORST_GROUP,
      SECONDS,
      "how long the oldest uncommitted message has waited"),
  LOAD_RATE(Source.PRODUCERS, Scope.DRILL, RATE, "messages acknowledged by the brokers"),
  LOAD_BYTES(Source.PRODUCERS, Scope.DRILL, BYTE_RATE, "their values, before compression"),
  LOAD_SHORTFALL(
      Source.PRODUCERS, Scope.DRILL, RATE, "messages that fell due and could not be sent on time"),
  LOAD_LATENCY(
      Source.PRODUCERS, Scope.DRILL, SECONDS, "from when a message was due to its acknowledgement"),
  DRAIN_RATE(
      Source.CONSUMERS, Scope.GROUP_SUM, RATE, "messages taken by the sinks, all groups summed"),
  DRAIN_BYTES(Source.CONSUMERS, Scope.GROUP_SUM, BYTE_RATE, "their values"),
  DRAIN_LATENCY(
      Source.CONSUMERS,
      Scope.WORST_GROUP,
      SECONDS,
      "from when a message was due to its commit in the sink"),
  DRAIN_BUSY(
      Source.CONSUMERS,
      Scope.WORST_GROUP,
      SHARE,
      "time that the consumers with partitions spend in work and writes"),
  CLIENT_CPU(Source.PROCESS, Scope.DRILL, SHARE, "lagdrill's use of its machine's processors"),
  CLIENT_GC(Source.PROCESS, Scope.DRILL, SHARE, "time that lagdrill spends collecting garbage"),
  CLIENT_THROTTLED(
      Source.PROCESS,
      Scope.DRILL,
      SHARE,
      "time for which the brokers' quotas hold back the producers, or the group that they hold"
          + " most"),
  BROKER_CPU(Source.BROKERS, Scope.DRILL, SHARE, "processor use of the broker's host"),
  BROKER_MEMORY(
      Source.BROKERS, Scope.DRILL, SHARE, "memory in use on that host, page cache left out"),
  BROKER_SWAP(Source.BROKERS, Scope.DRILL, BYTES, "swap in use on that host"),
  BROKER_IO_UTIL(Source.BROKERS, Scope.DRILL, SHARE, "time that the disk under the logs is busy"),
  BROKER_IO_AWAIT(Source.BROKERS, Scope.DRILL, SECONDS, "mean time of a request to that disk"),
  BROKER_DISK_USED(Source.BROKERS, Scope.DRILL, SHARE, "how full the volume under the logs is"),
  BROKER_DISK_READ(
      Source.BROKERS,
      Scope.DRILL,
      BYTE_RATE,
      "reads from that disk, which the page cache did not serve"),
  BROKER_NET_IN(Source.BROKERS, Scope.DRILL, BYTE_RATE, "network traffic received"),
  BROKER_NET_OUT(Source.BROKERS, Scope.DRILL, BYTE_RATE, "network traffic sent"),
  BROKER_CONNECTIONS(Source.BROKERS, Scope.DRILL, COUNT, "open connections"),
  BROKER_UNDER_REPLICATED(
      Source.BROKERS, Scope.DRILL, COUNT, "partitions with a replica out of sync"),
  BROKER_OFFLINE(Source.BROKERS, Scope.DRILL, COUNT, "partitions without a leader"),
  DB_QPS(Source.DATABASE, Scope.DRILL, RATE, "statements, server-wide"),
  DB_TPS(Source.DATABASE, Scope.DRILL, RATE, "transactions, server-wide"),
  DB_ROWS(Source.DATABASE, Scope.DRILL, RATE, "rows inserted, updated or deleted, server-wide"),
  DB_LATENCY(Source.SINKS, Scope.WORST_GROUP, SECONDS, "time of one of the sink's transactions"),
  DB_POOL_USED(
      Source.SINKS, Scope.WORST_GROUP, SHARE, "connections of the sink's pool that are lent out"),
  DB_POOL_WAIT(Source.SINKS, Scope.WORST_GROUP, SECONDS, "wait for a connection from that pool"),
  DB_CONNECTIONS(Source.DATABASE, Scope.DRILL, COUNT, "client connections to the server"),
  DB_SLOW_QUERIES(
      Source.DATABASE, Scope.DRILL, COUNT, "statements that have been running for over a second"),
  DB_LOCK_WAITS(Source.DATABASE, Scope.DRILL, COUNT, "sessions that are waiting for a lock"),
  DB_DEADLOCKS(Source.DATABASE, Scope.DRILL, RATE, "deadlocks, server-wide"),
  DB_REPLICA_LAG(Source.DATABASE, Scope.DRILL, SECONDS, "replay lag of the slowest standby"),
  DB_SIZE(Source.DATABASE, Scope.DRILL, BYTES, "size of the database"),
  DB_WAL_RATE(Source.DATABASE, Scope.DRILL, BYTE_RATE, "write-ahead log written");

  /** The component that measures a signal. */
  public enum Source {
    /** lagdrill reads the groups' committed offsets and the logs' ends from the brokers. */
    OFFSETS,
    PRODUCERS,
    CONSUMERS,
    /** The built-in sinks time their own use of the database. */
    SINKS,
    /** lagdrill's process reports on itself. */
    PROCESS,
    /** The brokers, their hosts or a monitoring system must report it. */
    BROKERS,
    /** Postgres must show it in its statistics. */
    DATABASE;

    /** Returns whether every drill has this source, without any setting or permission. */
    public boolean alwaysAvailable() {
      return this != BROKERS && this != DATABASE;
    }
  }

  /**
   * Says whether each group has its own value of a signal, and how those give the drill's value.
   */
  public enum Scope {
    /** The signal has one value for the whole drill. */
    DRILL,
    /** Each group has a value, and the drill's value is the highest of them. */
    WORST_GROUP,
    /** Each group has a value, and the drill's value is their sum. */
    GROUP_SUM
  }

  private static final Pattern GROUP_SIGNAL =
      Pattern.compile("group\\.(.+?)\\.((?:lag|drain|db)(?:\\.[a-z_]+)?)");

  private final String key = name().toLowerCase(Locale.ROOT).replaceFirst("_", ".");
  private final Source source;
  private final Scope scope;
  private final Dimension dimension;
  private final String description;

  Signal(Source source, Scope scope, Dimension dimension, String description) {
    this.source = source;
    this.scope = scope;
    this.dimension = dimension;
    this.description = description;
  }

  /** Returns the name in a drill file and in {@code series.csv}. */
  public String key() {
    return key;
  }

  public String key(String group) {
    return "group." + group + "." + key;
  }

  public Source source() {
    return source;
  }

  public Scope scope() {
    return scope;
  }

  public Dimension dimension() {
    return dimension;
  }

  public String description() {
    return description;
  }

  /** Returns whether the signal also exists for each group, as {@code group.NAME.SIGNAL}. */
  public boolean perGroup() {
    return scope != Scope.DRILL;
  }

  public boolean isDatabaseSignal() {
    return source == Source.SINKS || source == Source.DATABASE;
  }

  /** Finds the built-in signal for a name, which may have a group prefix. */
  public static Optional<Signal> named(String name) {
    Matcher grouped = GROUP_SIGNAL.matcher(name);
    boolean hasGroup = grouped.matches();
    String bare = hasGroup ? grouped.group(2) : name;
    return Arrays.stream(values())
        .filter(signal -> signal.key.equals(bare) && (!hasGroup || signal.perGroup()))
        .findFirst();
  }

  /** Returns the group in a name's {@code group.NAME.} prefix, if it has one. */
  public static Optional<String> groupOf(String name) {
    Matcher grouped = GROUP_SIGNAL.matcher(name);
    return grouped.matches() ? Optional.of(grouped.group(1)) : Optional.empty();
  }
}
