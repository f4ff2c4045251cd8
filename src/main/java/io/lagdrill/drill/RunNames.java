package io.lagdrill.drill;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names that a run's objects have on the servers. A backlog (topics and ledger) is named apart
 * from a drain (groups and schema), so that one backlog can be drained many times.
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
  private static final DateTimeFormatter ID_TIME =
      DateTimeFormatter.ofPattern("yyMMddHHmm").withZone(ZoneOffset.UTC);
  private static final Pattern GENERATED_NAME =
      Pattern.compile("lagdrill[-_](\\d{10}[0-9a-f]{6})(?:-.*)?");

  public static String newId() {
    return ID_TIME.format(Instant.now()) + UUID.randomUUID().toString().substring(0, 6);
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
                  : sanitize(topic, topics.size(), "[^A-Za-z0-9-]")));
    }
    Map<String, String> groups = new LinkedHashMap<>();
    Map<String, String> tables = new LinkedHashMap<>();
    drill
        .groups()
        .forEach((name, group) -> {
          if (group.writesToDatabase()) {
            // The user's setup script may need the group's name for a table of its own.
            String suffix = group.runsUserSql() ? "_receipts" : "";
            tables.put(name, sanitize(name, groups.size(), "[^a-z0-9]") + suffix);
          }
          Group.External external = group.external();
          groups.put(
              name,
              external != null
                  ? external.id()
                  : "lagdrill-" + drain + "-" + sanitize(name, groups.size(), "[^A-Za-z0-9-]"));
        });
    return new RunNames(backlog, drain, topics, groups, tables);
  }

  /**
   * Returns a name that the server accepts. A name that had to change gets its position after an
   * underscore. No unchanged name has an underscore, so two names never collide.
   */
  private static String sanitize(String name, int position, String illegal) {
    String sanitized = name.replaceAll(illegal, "_");
    boolean unchanged = !sanitized.contains("_") && sanitized.length() <= 40;
    return unchanged
        ? name
        : sanitized.substring(0, Math.min(40, sanitized.length())) + "_" + position;
  }

  /** Returns the id of the run that a topic, group or schema belongs to, if lagdrill named it. */
  public static Optional<String> runOf(String name) {
    Matcher generated = GENERATED_NAME.matcher(name);
    return generated.matches() ? Optional.of(generated.group(1)) : Optional.empty();
  }

  public String topic(String name) {
    return requireNonNull(topics.get(name), name);
  }

  public String group(String name) {
    return requireNonNull(groups.get(name), name);
  }

  /** Returns the topic of a Kafka canary. No topic of a drill file can have such a name. */
  public String canaryTopic(Drill drill, String canary) {
    return "lagdrill-"
        + drain
        + "-_canary"
        + List.copyOf(drill.canaries().keySet()).indexOf(canary);
  }

  /** Returns the {@code application_name} of the SQL canaries' connections. */
  public String canaryApplicationName() {
    return "lagdrill-" + drain + "-_canary";
  }

  /** Returns whether this run created its topics, rather than draining another run's backlog. */
  public boolean ownsTopics() {
    return backlog.equals(drain);
  }

  public String schema() {
    return "lagdrill_" + drain;
  }

  /** Returns a group's table, quoted for use in a statement. */
  public String table(String group) {
    return schema() + ".\"" + requireNonNull(tables.get(group), group) + '"';
  }

  /**
   * Returns the {@code application_name} of a group's sink connections, by which a fault finds them
   * and no others. Postgres keeps 63 bytes of it.
   */
  public String sinkApplicationName(String group) {
    String table = requireNonNull(tables.get(group), group);
    String name = "lagdrill-" + drain + "-" + table;
    return name.length() <= 63
        ? name
        : name.substring(0, 54) + "-" + Integer.toHexString(table.hashCode());
  }

  /**
   * Returns the {@code application_name} of the connection that reads the tables' size every
   * second.
   */
  public String probeApplicationName() {
    return "lagdrill-" + drain + "-_probe";
  }
}
