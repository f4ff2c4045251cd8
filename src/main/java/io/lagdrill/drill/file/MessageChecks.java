package io.lagdrill.drill.file;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.KeySpec;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Checks a topic's template, samples and keys. */
final class MessageChecks {
  private MessageChecks() {}

  /**
   * Sets the sizes of each topic that has samples to those of its samples. The recorded drill then
   * holds them, and can be read without the samples.
   */
  static Drill withSizesOfSamples(Drill drill, ValidationErrors errors) {
    Map<String, Topic> topics = new LinkedHashMap<>(drill.workload().topics());
    Map<Path, SizeMix> measured = new HashMap<>();
    topics.replaceAll((name, topic) -> {
      String path = "workload.topics." + name;
      if (topic.samples() == null || errors.isBroken(path + ".samples")) {
        return topic;
      }
      try {
        SizeMix sizes =
            measured.computeIfAbsent(
                topic.samples(),
                file ->
                    SizeMix.of(
                        SampleFile.read(file).stream().mapToInt(value -> value.length).toArray()));
        errors.require(
            topic.sizes() == null
                || Math.abs(topic.sizes().meanBytes() / sizes.meanBytes() - 1) < 0.01,
            path + ".sizes",
            "samples are sent as they are; leave sizes out");
        return SettingKey.with(Topic.class, topic, "sizes", sizes);
      } catch (UsageException e) {
        errors.at(path + ".samples", "samples: " + e.getMessage());
        return topic;
      }
    });
    return SettingKey.with(
        Drill.class,
        drill,
        "workload",
        SettingKey.with(
            Workload.class, drill.workload(), "topics", Collections.unmodifiableMap(topics)));
  }

  static void check(String path, Topic topic, ValidationErrors errors) {
    KeySpec keys = topic.keys();
    errors.require(
        keys == null || keys.zipf() == null || keys.hot() == null,
        path + ".keys",
        "keys take zipf or hot, not both");
    Template template = topic.template();
    if (template == null
        || errors.isBroken(path + ".template")
        || template.text().equals(SecretRedactor.HIDDEN)) {
      return;
    }
    errors.require(
        topic.samples() == null,
        path + ".samples",
        "a topic takes a template or samples, not both");
    errors.require(
        keys != null || !template.has(Template.Field.KEY),
        path + ".template",
        "{{key}} needs the topic to have keys, such as keys: {count: 10k}");
    errors.require(
        topic.sizes() == null || topic.samples() != null || template.has(Template.Field.PADDING),
        path + ".sizes",
        "a template reaches these sizes only with a {{padding}} field");
  }
}
