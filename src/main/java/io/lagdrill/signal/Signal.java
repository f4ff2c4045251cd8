package io.lagdrill.signal;

import static io.lagdrill.unit.Dimension.BYTES;
import static io.lagdrill.unit.Dimension.BYTE_RATE;
import static io.lagdrill.unit.Dimension.COUNT;
import static io.lagdrill.unit.Dimension.RATE;
import static io.lagdrill.unit.Dimension.SECONDS;
import static io.lagdrill.unit.Dimension.SHARE;

import io.lagdrill.unit.Dimension;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The built-in signals. {@code DB_POOL_USED} is written {@code db.pool_used}. */
public enum Signal {
  LAG(COUNT, "messages that the group furthest behind has not committed"),
  LAG_GROWTH(RATE, "how fast lag changes; below 0 while it shrinks"),
  LAG_AGE(SECONDS, "how long the oldest uncommitted message has waited"),
  LOAD_RATE(RATE, "messages acknowledged by the brokers"),
  LOAD_BYTES(BYTE_RATE, "their values, before compression"),
  LOAD_SHORTFALL(RATE, "messages that fell due and could not be sent on time"),
  LOAD_LATENCY(SECONDS, "from when a message was due to its acknowledgement"),
  DRAIN_RATE(RATE, "messages taken by the sinks, all groups summed"),
  DRAIN_BYTES(BYTE_RATE, "their values"),
  DRAIN_LATENCY(SECONDS, "from when a message was due to its commit in the sink"),
  DRAIN_BUSY(SHARE, "time that the consumers with partitions spend in work and writes"),
  CLIENT_CPU(SHARE, "lagdrill's use of its machine's processors"),
  CLIENT_GC(SHARE, "time that lagdrill spends collecting garbage"),
  BROKER_CPU(SHARE, "processor use of the broker's host"),
  BROKER_MEMORY(SHARE, "memory in use on that host, page cache left out"),
  BROKER_SWAP(BYTES, "swap in use on that host"),
  BROKER_IO_UTIL(SHARE, "time that the disk under the logs is busy"),
  BROKER_IO_AWAIT(SECONDS, "mean time of a request to that disk"),
  BROKER_DISK_USED(SHARE, "how full the volume under the logs is"),
  BROKER_DISK_READ(BYTE_RATE, "reads from that disk, which the page cache did not serve"),
  BROKER_NET_IN(BYTE_RATE, "network traffic received"),
  BROKER_NET_OUT(BYTE_RATE, "network traffic sent"),
  BROKER_CONNECTIONS(COUNT, "open connections"),
  BROKER_UNDER_REPLICATED(COUNT, "partitions with a replica out of sync"),
  BROKER_OFFLINE(COUNT, "partitions without a leader"),
  DB_QPS(RATE, "statements, server-wide"),
  DB_TPS(RATE, "transactions, server-wide"),
  DB_ROWS(RATE, "rows inserted, updated or deleted, server-wide"),
  DB_LATENCY(SECONDS, "time of one of the sink's transactions"),
  DB_POOL_USED(SHARE, "connections of the sink's pool that are lent out"),
  DB_POOL_WAIT(SECONDS, "wait for a connection from that pool"),
  DB_CONNECTIONS(COUNT, "client connections to the server"),
  DB_SLOW_QUERIES(COUNT, "statements that have been running for over a second"),
  DB_REPLICA_LAG(SECONDS, "replay lag of the slowest standby"),
  DB_SIZE(BYTES, "size of the database"),
  DB_WAL_RATE(BYTE_RATE, "write-ahead log written");

  private static final Pattern OF_GROUP =
      Pattern.compile("group\\.(.+?)\\.((?:lag|drain|db)(?:\\.[a-z_]+)?)");

  private final String key = name().toLowerCase(Locale.ROOT).replaceFirst("_", ".");
  private final Dimension dimension;
  private final String meaning;

  Signal(Dimension dimension, String meaning) {
    this.dimension = dimension;
    this.meaning = meaning;
  }

  /** The name in a drill file and in {@code series.csv}. */
  public String key() {
    return key;
  }

  public String key(String group) {
    return "group." + group + "." + key;
  }

  public Dimension dimension() {
    return dimension;
  }

  public String meaning() {
    return meaning;
  }

  /** Whether {@code group.NAME.} may go before it. */
  public boolean perGroup() {
    return key.startsWith("lag")
        || key.startsWith("drain.")
        || key.startsWith("db.pool_")
        || this == DB_LATENCY;
  }

  public boolean ofDatabase() {
    return key.startsWith("db.");
  }

  /** The built-in signal behind a name, with or without its group. */
  public static Optional<Signal> named(String name) {
    Matcher grouped = OF_GROUP.matcher(name);
    boolean ofGroup = grouped.matches();
    String bare = ofGroup ? grouped.group(2) : name;
    return Arrays.stream(values())
        .filter(signal -> signal.key.equals(bare) && (!ofGroup || signal.perGroup()))
        .findFirst();
  }

  /** The group that a name picks, if it picks one. */
  public static Optional<String> groupOf(String name) {
    Matcher grouped = OF_GROUP.matcher(name);
    return grouped.matches() ? Optional.of(grouped.group(1)) : Optional.empty();
  }
}
