package io.lagdrill.drill;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a run's objects are called on the servers. A backlog (topics and ledger) is named apart from
 * a drain (groups and schema), so that one backlog can be drained many times.
 *
 * @param backlog the id of the run that produced the messages
 * @param drain the id of this run
 * @param topics each topic's name on the cluster, in the drill's order
 * @param groups each group's id on the cluster
 * @param tables the table of each group that writes to the database, without its schema
 */
public record RunNames(
    String backlog,
    String drain,
    Map<String, String> topics,
    Map<String, String> groups,
    Map<String, String> tables) {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyMMddHHmm").withZone(ZoneOffset.UTC);
  private static final Pattern OWN = Pattern.compile("lagdrill[-_](\\d{10}[0-9a-f]{6})(?:-.*)?");

  public static String newId() {
    return STAMP.format(Instant.now()) + UUID.randomUUID().toString().substring(0, 6);
  }

  public static RunNames of(Drill drill, String backlog, String drain) {
    String prefix = Objects.requireNonNullElse(drill.topicPrefix(), "lagdrill-" + backlog + "-");
    Map<String, String> topics = new LinkedHashMap<>();
    for (String topic : drill.workload().topicNames()) {
      boolean legal = topic.matches("[A-Za-z0-9._-]{1,200}");
      topics.put(
          topic,
          prefix
              + (legal && drill.topicPrefix() != null
                  ? topic
                  : plain(topic, topics.size(), "[^A-Za-z0-9-]")));
    }
    Map<String, String> groups = new LinkedHashMap<>();
    Map<String, String> tables = new LinkedHashMap<>();
    drill
        .groups()
        .forEach(
            (name, group) -> {
              if (group.writesToDatabase()) {
                // The team's setup may well want the group's name for a table of its own.
                String suffix = group.runsUserSql() ? "_receipts" : "";
                tables.put(name, plain(name, groups.size(), "[^a-z0-9]") + suffix);
              }
              Group.External external = group.external();
              groups.put(
                  name,
                  external != null
                      ? external.id()
                      : "lagdrill-" + drain + "-" + plain(name, groups.size(), "[^A-Za-z0-9-]"));
            });
    return new RunNames(backlog, drain, topics, groups, tables);
  }

  /**
   * A name that the server takes. One that had to change gets its position after an underscore,
   * which no unchanged name holds, so two names never meet.
   */
  private static String plain(String name, int position, String illegal) {
    String plain = name.replaceAll(illegal, "_");
    boolean unchanged = !plain.contains("_") && plain.length() <= 40;
    return unchanged ? name : plain.substring(0, Math.min(40, plain.length())) + "_" + position;
  }

  /** The run that a topic, group or schema belongs to, if lagdrill named it. */
  public static Optional<String> runOf(String name) {
    Matcher own = OWN.matcher(name);
    return own.matches() ? Optional.of(own.group(1)) : Optional.empty();
  }

  public String topic(String name) {
    return requireNonNull(topics.get(name), name);
  }

  public String group(String name) {
    return requireNonNull(groups.get(name), name);
  }

  public String schema() {
    return "lagdrill_" + drain;
  }

  /** A group's table, quoted for use in a statement. */
  public String table(String group) {
    return schema() + ".\"" + requireNonNull(tables.get(group), group) + '"';
  }

  /**
   * What the sinks' connections call themselves, so that a fault can find them and no others.
   * Postgres keeps 63 bytes of it.
   */
  public String application(String group) {
    String table = requireNonNull(tables.get(group), group);
    String name = "lagdrill-" + drain + "-" + table;
    return name.length() <= 63
        ? name
        : name.substring(0, 54) + "-" + Integer.toHexString(table.hashCode());
  }

  /** What the connection calls itself that asks for the size of the tables, about once a second. */
  public String heartbeat() {
    return "lagdrill-" + drain + "-_probe";
  }
}
