package io.lagdrill.drill.file;

import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Share;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * Puts what was measured of the mirrored topics' sources into a drill. Their traffic comes on top
 * of {@code workload.rate}, so the result has the total rate and a share for every topic.
 */
public final class MirroredWorkload {
  /** A mirrored topic's normal traffic. */
  public record Traffic(double perSecond, SizeMix sizes) {}

  private MirroredWorkload() {}

  /**
   * Gives a workload whose topics are all mirrored a rate, which stands until they are measured.
   */
  static void allowNoRate(YamlNode.Mapping root) {
    YamlNode.Mapping workload = root.section("workload");
    Collection<YamlNode> topics = workload.section("topics").values().values();
    if (!workload.values().containsKey("rate")
        && !topics.isEmpty()
        && topics.stream()
            .allMatch(topic ->
                topic instanceof YamlNode.Mapping settings
                    && settings.values().containsKey("mirror"))) {
      workload.put("rate", "1k/s");
    }
  }

  /** Returns the traffic that was put into a drill. */
  public static Map<String, Traffic> trafficOf(Drill measured) {
    Workload workload = measured.workload();
    return workload.mirroredTopics().stream()
        .collect(
            Collectors.toMap(
                name -> name,
                name -> new Traffic(workload.normalPerSecond(name), workload.sizesOf(name))));
  }

  /** Returns the drill with the traffic of its mirrored topics, by their names. */
  public static Drill with(Drill drill, Map<String, Traffic> mirrored) {
    Workload workload = drill.workload();
    if (mirrored.isEmpty() || !mirrored.keySet().equals(Set.copyOf(workload.mirroredTopics()))) {
      return drill;
    }
    Workload generated = workload.withoutMirrors();
    ToDoubleFunction<String> rate =
        name ->
            mirrored.containsKey(name)
                ? mirrored.get(name).perSecond
                : generated.normalPerSecond(name);
    double total = workload.topicNames().stream().mapToDouble(rate).sum();
    Map<String, Topic> topics = new LinkedHashMap<>(workload.topics());
    topics.replaceAll((name, topic) ->
        SettingKey.with(
            Topic.class,
            mirrored.containsKey(name)
                ? SettingKey.with(Topic.class, topic, "sizes", mirrored.get(name).sizes)
                : topic,
            "share",
            new Share(Math.rint(1e12 * rate.applyAsDouble(name) / total) / 1e12)));
    workload =
        SettingKey.with(Workload.class, workload, "topics", Collections.unmodifiableMap(topics));
    return SettingKey.with(
        Drill.class,
        drill,
        "workload",
        SettingKey.with(
            Workload.class,
            workload,
            "rate",
            new Rate(Math.rint(1e6 * total) / 1e6, Rate.Kind.MESSAGES)));
  }

  /**
   * Does the same for a drill and its recorded YAML, which is edited because only it knows which
   * values are secret.
   */
  public static LoadedDrill with(LoadedDrill loaded, Map<String, Traffic> mirrored) {
    if (mirrored.isEmpty()) {
      return loaded;
    }
    Drill drill = with(loaded.drill(), mirrored);
    YamlNode.Mapping root =
        YamlReader.drill(loaded.recorded(), "drill.yaml", new ValidationErrors());
    VariableSubstitution.substitute(root, Map.of());
    YamlNode.Mapping from =
        DrillSerializer.tree(drill, new SecretCollector(Map.of())).section("workload");
    YamlNode.Mapping to = root.section("workload");
    to.put("rate", from.text("rate"));
    for (String name : drill.workload().topicNames()) {
      from.section("topics")
          .section(name)
          .values()
          .forEach((key, value) -> {
            if (key.equals("share") || key.equals("sizes")) {
              to.section("topics").section(name).values().put(key, value);
            }
          });
    }
    return new LoadedDrill(drill, YamlWriter.write(root), loaded.origin(), loaded.secrets());
  }
}
