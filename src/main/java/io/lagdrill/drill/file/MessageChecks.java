package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Keys;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import io.lagdrill.error.Refusal;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** A topic's template, samples and keys. */
final class MessageChecks {
  private MessageChecks() {}

  /**
   * Gives each topic with samples the sizes that they have. The recorded drill then holds those,
   * and can be read without the samples.
   */
  static Drill withSizesOfSamples(Drill drill, Problems problems) {
    Map<String, Topic> topics = new LinkedHashMap<>(drill.workload().topics());
    Map<Path, SizeMix> measured = new HashMap<>();
    topics.replaceAll(
        (name, topic) -> {
          String path = "workload.topics." + name;
          if (topic.samples() == null || problems.isBroken(path + ".samples")) {
            return topic;
          }
          try {
            SizeMix sizes =
                measured.computeIfAbsent(
                    topic.samples(),
                    file ->
                        SizeMix.of(
                            SampleFile.read(file).stream()
                                .mapToInt(value -> value.length)
                                .toArray()));
            problems.require(
                topic.sizes() == null
                    || Math.abs(topic.sizes().meanBytes() / sizes.meanBytes() - 1) < 0.01,
                path + ".sizes",
                "samples are sent as they are; leave sizes out");
            return Key.with(Topic.class, topic, "sizes", sizes);
          } catch (Refusal e) {
            problems.at(path + ".samples", "samples: " + e.getMessage());
            return topic;
          }
        });
    return Key.with(
        Drill.class,
        drill,
        "workload",
        Key.with(Workload.class, drill.workload(), "topics", Collections.unmodifiableMap(topics)));
  }

  static void check(String path, Topic topic, Problems problems) {
    Keys keys = topic.keys();
    problems.require(
        keys == null || keys.zipf() == null || keys.hot() == null,
        path + ".keys",
        "keys take zipf or hot, not both");
    Template template = topic.template();
    if (template == null
        || problems.isBroken(path + ".template")
        || template.text().equals(Secrets.HIDDEN)) {
      return;
    }
    problems.require(
        topic.samples() == null,
        path + ".samples",
        "a topic takes a template or samples, not both");
    problems.require(
        keys != null || !template.has(Template.Field.KEY),
        path + ".template",
        "{{key}} needs the topic to have keys, such as keys: {count: 10k}");
    problems.require(
        topic.sizes() == null || topic.samples() != null || template.has(Template.Field.PADDING),
        path + ".sizes",
        "a template reaches these sizes only with a {{padding}} field");
  }
}
