package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.core.unit.Share;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.RecordOverhead;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.Setting;
import io.lagdrill.drill.SinkMode;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.file.YamlNode.Mapping;
import io.lagdrill.drill.file.YamlNode.Sequence;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Shrinks a drill for {@code --smoke}. It keeps the shape (topics, sizes, groups, sinks, client
 * settings, phases and the ratios of their rates), and drops whatever reaches beyond the sandbox or
 * could fail on a slow machine.
 */
final class SmokeShrinker {

  private static final double MAX_MESSAGES_PER_SECOND = 1000;
  private static final double MAX_SLOW_MESSAGES_PER_SECOND = 200;
  private static final double MAX_BYTES_PER_SECOND = 8.0 * Bytes.MB;
  private static final int MAX_CONSUMERS = 2;
  private static final int MAX_PARTITIONS = 4;

  private final Drill drill;
  private final Mapping root;
  private final Duration phaseLength;
  private final double maxRate;
  private final double rateFactor;

  private SmokeShrinker(Drill drill, Mapping root) {
    this.drill = drill;
    this.root = root;
    phaseLength = Duration.ofMillis(Math.max(1000, Math.min(3000, 12_000 / drill.phases().size())));
    Workload workload = drill.workload();
    boolean slow =
        drill.groups().values().stream()
            .anyMatch(group ->
                !group.work().isZero()
                    || group.sink().mode().batching() == SinkMode.Batching.ONE_MESSAGE);
    double largestMean =
        drill.phases().stream()
            .mapToDouble(phase -> workload.meanBytes(workload.shares(phase.shares())))
            .max()
            .orElseThrow();
    maxRate =
        Math.max(
            1,
            Math.min(
                slow ? MAX_SLOW_MESSAGES_PER_SECOND : MAX_MESSAGES_PER_SECOND,
                MAX_BYTES_PER_SECOND / largestMean));
    double peak =
        drill.phases().stream()
            .mapToDouble(phase -> perSecond(phase.rate(), phase))
            .filter(Double::isFinite)
            .max()
            .orElse(0);
    rateFactor = Math.min(1, maxRate / peak);
  }

  /** Returns whether a smoke run can do without the variables that a setting uses. */
  static boolean allowsUnsetVariables(SettingPath path) {
    return path.smoke().allowsUnsetVariables() || path.isClientLogin();
  }

  static Mapping shrink(Drill drill, SecretCollector secrets) {
    SmokeShrinker shrinker = new SmokeShrinker(drill, DrillSerializer.tree(drill, secrets));
    removeLeftOut(Drill.class, shrinker.root, SettingPath.ROOT);
    shrinker.servers();
    shrinker.expectations();
    shrinker.canaries();
    shrinker.workload();
    drill.groups().forEach(shrinker::group);
    for (int i = 0; i < drill.phases().size(); i++) {
      Phase phase = drill.phases().get(i);
      shrinker.phase(
          phase, ((Mapping) shrinker.root.list("phases").get(i)).section(phase.kind().key()));
    }
    shrinker.guards();
    shrinker.faults();
    return shrinker.root;
  }

  /** Removes the settings that are declared to be left out, and the clients' logins. */
  private static void removeLeftOut(Type type, YamlNode node, SettingPath path) {
    if (node instanceof Sequence list) {
      for (int i = 0; i < list.items().size(); i++) {
        removeLeftOut(SettingKey.childType(type, ""), list.items().get(i), path.entry(i));
      }
    } else if (node instanceof Mapping mapping) {
      for (String name : List.copyOf(mapping.values().keySet())) {
        SettingKey key = SettingKey.of(type).get(name);
        SettingPath child = key == null ? path.entry(name) : path.child(key);
        Type childType = SettingKey.childType(type, name);
        boolean secretClientSetting =
            child.content() == Setting.Content.CLIENT_SETTINGS
                && mapping.text(name).equals(SecretRedactor.HIDDEN);
        if ((child.smoke().leavesOut() && !hasKeptKey(childType))
            || child.isClientLogin()
            || secretClientSetting) {
          mapping.remove(name);
        } else {
          removeLeftOut(childType, requireNonNull(mapping.values().get(name)), child);
        }
      }
    }
  }

  private static boolean hasKeptKey(Type section) {
    return SettingKey.of(section).values().stream()
        .anyMatch(key -> key.setting().smoke() == Setting.Smoke.OPTIONAL);
  }

  /**
   * A smoke run judges no expectation, but one on {@code rejected} says that rejections are
   * intended.
   */
  private void expectations() {
    for (int i = drill.expect().size() - 1; i >= 0; i--) {
      if (!drill.expect().get(i).isOnRejected()) {
        root.list("expect").remove(i);
      }
    }
  }

  /** An HTTP canary reaches beyond the sandbox, so nothing is left of it. */
  private void canaries() {
    root.section("canaries").values().keySet().removeIf(name -> drill.canary(name).http() != null);
  }

  private void servers() {
    ServerAddresses.writeSandboxAddresses(root);
    if (drill.faults().stream().noneMatch(fault -> fault.kind().hitsBroker())) {
      root.section("sandbox").remove("brokers");
    }
  }

  private void workload() {
    Mapping workload = root.section("workload");
    workload.put("rate", shrunk(drill.workload().normalPerSecond()).text());
    cap(workload, "producers", 2);

    for (String name : drill.workload().topicNames()) {
      Mapping topic = workload.section("topics").section(name);
      cap(topic, "partitions", drill.workload().topics().size() > 20 ? 1 : MAX_PARTITIONS);

      if (drill.workload().topic(name).mirror() != null) {
        List.of("id", "fields", "references", "headers", "schema", "message")
            .forEach(topic::remove);
      }
      topic.section("config").values().keySet().retainAll(Set.of("compression.type"));
      int largest = drill.workload().largestBytes(name) + RecordOverhead.IN_OWN_BATCH;
      if (largest > Topic.DEFAULT_MAX_MESSAGE_BYTES) {
        Mapping config = topic.section("config");
        config.put("max.message.bytes", Integer.toString(2 * largest));
        topic.values().put("config", config);
      }
    }
  }

  private void group(String name, Group group) {
    Mapping fields = root.section("groups").section(name);
    Mapping sink = fields.section("sink");

    // A mirrored topic gets plain values here, from which the team's SQL could bind no field.
    boolean readsMirror =
        !Collections.disjoint(drill.topicsOf(name), drill.workload().mirroredTopics());
    if (group.isExternal() || (group.runsUserSql() && readsMirror)) {
      sink.put("mode", "none");
      sink.remove("setup");
      sink.remove("statement");
    }
    cap(fields, "consumers", drill.groups().size() > 8 ? 1 : MAX_CONSUMERS);
    cap(fields, "work", Duration.ofMillis(1));
    cap(sink, "pool", MAX_CONSUMERS);
    cap(sink, "prefill", 1000);
  }

  private void phase(Phase phase, Mapping fields) {
    Rate rate = shrunk(perSecond(phase.rate(), phase));
    fields.put("rate", rate.text());
    fields.put("timeout", "2m");
    cap(fields, "for", phaseLength);
    cap(fields, "ramp", phaseLength.dividedBy(3));
    if (phase instanceof Phase.Backlog backlog) {
      Map<String, Double> shares = drill.workload().shares(phase.shares());
      double share =
          backlog.group() != null
              ? drill.shareOf(backlog.group(), shares)
              : drill.groups().keySet().stream()
                  .mapToDouble(group -> drill.shareOf(group, shares))
                  .max()
                  .orElseThrow();
      cap(fields, "until", (long) Math.ceil(rate.value() * Seconds.of(phaseLength) * share));
      if (backlog.consumers().anyRunning()) {
        // At these rates, running consumers would let no lag build.
        fields.put("consumers", "paused");
      }
    } else if (phase instanceof Phase.Recovery recovery) {
      fields.put("budget", "2m");
      fields.remove("cold");
      cap(fields.section("taper"), "for", phaseLength.dividedBy(3));
      for (int i = 0; i < recovery.steps().size(); i++) {
        ((Mapping) fields.list("steps").get(i)).put("below", new Share(0.5 / (i + 1)).text());
      }
    }
  }

  /** Keeps the guards on signals that the sandbox can measure, but makes them only warn. */
  private void guards() {
    List<YamlNode> guards = root.list("guards");
    for (int i = guards.size() - 1; i >= 0; i--) {
      boolean applies =
          Signal.named(drill.guards().get(i).when().signal())
              .filter(signal ->
                  signal.source() != Signal.Source.BROKERS && signal != Signal.DB_REPLICA_LAG)
              .filter(signal -> !signal.isDatabaseSignal() || drill.writesToDatabase())
              .isPresent();
      if (applies) {
        ((Mapping) guards.get(i)).put("then", "warn");
        cap((Mapping) guards.get(i), "for", phaseLength.dividedBy(3));
      } else {
        guards.remove(i);
      }
    }
  }

  private void faults() {
    List<YamlNode> faults = root.list("faults");
    for (int i = faults.size() - 1; i >= 0; i--) {
      if (drill.faults().get(i).kind().runsCommand()) {
        faults.remove(i);
      } else {
        cap((Mapping) faults.get(i), "after", phaseLength.dividedBy(6));
        cap((Mapping) faults.get(i), "for", Duration.ofSeconds(2));
      }
    }
  }

  private double perSecond(Rate rate, Phase phase) {
    return drill.workload().perSecond(rate, drill.workload().shares(phase.shares()));
  }

  private Rate shrunk(double perSecond) {
    return new Rate(Math.ceil(Math.min(maxRate, perSecond * rateFactor)), Rate.Kind.MESSAGES);
  }

  private static void cap(Mapping fields, String key, long max) {
    if (fields.values().containsKey(key) && Count.parse(fields.text(key)).value() > max) {
      fields.put(key, Long.toString(Math.max(1, max)));
    }
  }

  private static void cap(Mapping fields, String key, Duration max) {
    if (fields.values().containsKey(key) && Seconds.parse(fields.text(key)).compareTo(max) > 0) {
      fields.put(key, Seconds.text(max));
    }
  }
}
