package io.lagdrill.runtime.source;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.infra.registry.RunSubjects;
import io.lagdrill.infra.registry.SchemaRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The formats of a run's topics as its producers and sinks use them, and the sources of those that
 * are mirrored.
 */
public final class RunFormats {
  private final Map<String, TopicFormats> formats = new HashMap<>();
  private final Map<String, MirrorSource> mirrors = new HashMap<>();

  /**
   * Reads the schemas, the mirrored topics' latest messages and the registry. The run's subjects
   * must exist.
   */
  public RunFormats(Drill drill, RunNames names) {
    Optional<RunSubjects> subjects =
        SchemaRegistry.of(drill.kafka().registry())
            .map(registry -> new RunSubjects(registry, names));
    drill
        .workload()
        .topics()
        .forEach((name, topic) -> {
          TopicFormats bare = TopicFormats.of(topic);
          // A run that drains another's backlog needs the source only to decode values for the
          // team's SQL.
          if (topic.mirror() != null && names.ownsTopics()) {
            mirrors.put(name, MirrorSource.weigh(drill, name));
            bare = mirror(name).formats();
          } else if (topic.mirror() != null
              && drill.groups().values().stream().anyMatch(Group::runsUserSql)) {
            bare = MirrorSource.survey(drill, name).formats();
          }
          formats.put(name, subjects.isPresent() ? subjects.get().framed(name, bare) : bare);
        });
  }

  public TopicFormats of(String topic) {
    return Objects.requireNonNull(formats.get(topic), topic);
  }

  private MirrorSource mirror(String topic) {
    return Objects.requireNonNull(mirrors.get(topic), topic);
  }

  /**
   * Hands over a mirrored topic's source. It holds the real messages that were read, so it is not
   * kept here.
   */
  public MirrorSource takeMirror(String topic) {
    return Objects.requireNonNull(mirrors.remove(topic), topic);
  }
}
