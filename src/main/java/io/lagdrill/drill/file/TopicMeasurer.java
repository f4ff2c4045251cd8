package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.message.IdSpace;
import io.lagdrill.drill.message.MessageGenerators;
import io.lagdrill.drill.message.TopicException;
import io.lagdrill.drill.message.TopicFields;
import io.lagdrill.drill.message.TopicFormats;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Compiles each topic's messages once while a drill is loaded. That checks templates and samples
 * against their schemas, and finds the fields and sizes of the values. The recorded drill holds the
 * sizes, so it can be read without the files.
 */
final class TopicMeasurer {
  /** Sizes that the drill file gives may differ from the measured ones by this share. */
  private static final double TOLERANCE = 0.01;

  private final Drill drill;
  private final ValidationErrors errors;
  private final MessageGenerators generators;
  private final Map<String, TopicFormats> formats = new HashMap<>();
  private final Map<String, Topic> topics = new LinkedHashMap<>();
  private final Map<String, Supplier<TopicFields>> fields = new HashMap<>();

  TopicMeasurer(Drill drill, ValidationErrors errors) {
    this.drill = drill;
    this.errors = errors;
    generators = new MessageGenerators(drill.workload(), 0, this::formatsOf, IdSpace.forTrial());
    drill
        .workload()
        .topics()
        .forEach((name, topic) ->
            topics.put(
                name, MessageChecks.check(drill, name, errors) ? measured(name, topic) : topic));
  }

  /** Returns the drill with the measured sizes. */
  Drill drill() {
    return SettingKey.with(
        Drill.class,
        drill,
        "workload",
        SettingKey.with(
            Workload.class, drill.workload(), "topics", Collections.unmodifiableMap(topics)));
  }

  /** Returns a topic's fields, or null if they are not known yet or the topic has an error. */
  @Nullable TopicFields fieldsOf(String name) {
    return fields.containsKey(name) ? fields.get(name).get() : null;
  }

  private TopicFormats formatsOf(String name) {
    return formats.computeIfAbsent(
        name, _ -> TopicFormats.of(drill.workload().topic(name)).framedAsFor(drill));
  }

  private Topic measured(String name, Topic topic) {
    String path = "workload.topics." + name + ".";
    if (topic.mirror() == null
        && !topic.hasOwnValues()
        && topic.keySchema() == null
        && topic.keyEncoding() == null) {
      // Nothing can go wrong with plain values, and compiling them would load Jackson.
      fields.put(name, () -> new TopicFields(null, Set.of()));
      return topic;
    }
    try {
      formatsOf(name);
      if (topic.mirror() != null) {
        return topic;
      }
      generators.compile(name);
      fields.put(name, () -> generators.fieldsOf(name));
      if (!topic.hasOwnValues()) {
        return topic;
      }
      boolean padded = topic.template() != null && topic.template().has(Template.Field.PADDING);
      SizeMix sizes = topic.hasMeasuredSizes() ? generators.measure(name) : null;
      errors.require(
          padded
              || topic.sizes() == null
              || (sizes != null
                  && Math.abs(topic.sizes().meanBytes() / sizes.meanBytes() - 1) < TOLERANCE),
          path + "sizes",
          topic.samples() != null
              ? "samples are sent as they are; leave sizes out"
              : "a template reaches these sizes only with a {{padding}} field");
      return sizes == null ? topic : SettingKey.with(Topic.class, topic, "sizes", sizes);
    } catch (TopicException e) {
      errors.at(path + e.setting(), String.valueOf(e.getMessage()));
      return topic;
    }
  }
}
