package io.lagdrill.plan;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Share;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.drill.file.MirroredWorkload;
import io.lagdrill.drill.file.SinkChecks;
import io.lagdrill.drill.message.MessageGenerators;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.runtime.source.MirrorSource;
import io.lagdrill.runtime.source.TopicTail;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Measures the sources of a drill's mirrored topics, which every other sum of a plan needs. */
public final class MirrorPreflight {
  private MirrorPreflight() {}

  /**
   * Returns the drill with its mirrored topics' rates and sizes, or refuses it with one line.
   *
   * @param output is told which names of each source will be copied as they are
   */
  public static LoadedDrill measure(LoadedDrill loaded, Consumer<String> output) {
    Drill drill = loaded.drill();
    if (drill.mirror() == null) {
      return loaded;
    }
    Map<String, MirrorSource> sources = new LinkedHashMap<>();
    for (String name : drill.workload().mirroredTopics()) {
      requireForeign(drill, Objects.requireNonNull(drill.workload().topic(name).mirror()));
      sources.put(name, MirrorSource.survey(drill, name));
    }
    Set<String> paths =
        sources.values().stream()
            .flatMap(source -> source.learned().names().shownPaths().stream())
            .collect(Collectors.toCollection(TreeSet::new));
    for (String path : drill.mirror().keepFields()) {
      if (!paths.contains(path)) {
        throw new UsageException(
            "mirror.keep_fields: " + SpellingSuggester.unknown("field", path, paths));
      }
    }
    MessageGenerators generators = new MessageGenerators(drill.workload(), 0);
    for (String group : drill.groups().keySet()) {
      UsageException.throwIfPresent(
          SinkChecks.unknownField(
                  drill,
                  group,
                  topic ->
                      sources.containsKey(topic)
                          ? sources.get(topic).fields()
                          : generators.fieldsOf(topic))
              .map(problem -> "groups." + group + ".sink.statement: " + problem));
    }
    Map<String, MirroredWorkload.Traffic> traffic = new HashMap<>();
    sources.forEach((name, source) -> traffic.put(name, source.traffic()));
    sources.forEach((name, source) -> {
      List<String> judged = source.learned().names().judgedPaths();
      if (!judged.isEmpty()) {
        output.accept(
            "the mirror for "
                + name
                + " leaves these field names as they are: "
                + StringUtils.abbreviate(
                    String.join(", ", judged).replaceAll("\\p{Cc}", "?"), 2000));
      }
    });
    return MirroredWorkload.with(loaded, traffic);
  }

  /**
   * A drill that copied its own topic would feed on itself. Only {@code topic_prefix} lets a source
   * have such a name.
   */
  private static void requireForeign(Drill drill, String source) {
    String bootstrap = drill.kafka().bootstrap();
    if (bootstrap != null
        && drill.topicPrefix() != null
        && RunNames.of(drill, "", "").topics().containsValue(source)) {
      KafkaAccess own = KafkaAccess.of(drill.kafka(), bootstrap);
      KafkaAccess mirror = MirrorSource.connect(drill);
      own.check();
      mirror.check();
      if (own.clusterId().equals(mirror.clusterId())) {
        throw new UsageException(
            "cannot mirror "
                + source
                + ": it is one of this drill's own topics, on the same cluster");
      }
    }
  }

  /** Says what reading each source costs its cluster. The drill must have been measured. */
  static List<String> describe(Drill drill) {
    Workload workload = drill.workload();
    return workload.mirroredTopics().stream()
        .map(name -> {
          Share share = Objects.requireNonNull(drill.mirror()).share();
          double sourceRate = workload.normalPerSecond(name) / share.value();
          return "%s copies %s of %s, now %s and at most twice that; to choose by key it reads all of it, %s and %s/s before compression, and up to %s at the start"
              .formatted(
                  name,
                  share.text(),
                  workload.topic(name).mirror(),
                  HumanFormat.rate(workload.normalPerSecond(name)),
                  HumanFormat.rate(sourceRate),
                  HumanFormat.bytes(sourceRate * workload.sizesOf(name).meanBytes()),
                  HumanFormat.bytes((double) TopicTail.MAX_BYTES * Math.max(1, drill.workers())));
        })
        .toList();
  }
}
