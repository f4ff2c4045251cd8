package io.lagdrill.plan;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.message.IdSpace;
import io.lagdrill.drill.message.MessageGenerators;
import io.lagdrill.drill.message.TopicException;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.value.ValueFormat;
import io.lagdrill.infra.registry.RunSubjects;
import io.lagdrill.infra.registry.SchemaRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Checks that the registry can take the drill's messages, and that their ids will last. */
final class MessagePreflight {
  private MessagePreflight() {}

  /**
   * Only {@code topic_prefix} lets a subject exist already. The messages must then fit its latest
   * version.
   */
  static void checkRegistry(Drill drill, PlanFindings findings) {
    try {
      SchemaRegistry.of(drill.kafka().registry())
          .ifPresent(registry -> {
            Set<String> existing = Set.copyOf(registry.subjects());
            RunSubjects subjects = new RunSubjects(registry, RunNames.of(drill, "", ""));
            drill
                .workload()
                .withoutMirrors()
                .topicNames()
                .forEach(
                    topic -> checkSubjects(drill.workload(), topic, subjects, existing, findings));
          });
    } catch (UsageException e) {
      findings.refuse("%s", String.valueOf(e.getMessage()));
    }
  }

  private static void checkSubjects(
      Workload workload,
      String topic,
      RunSubjects subjects,
      Set<String> existing,
      PlanFindings findings) {
    List<String> used = new ArrayList<>();
    TopicFormats formats =
        TopicFormats.of(workload.topic(topic))
            .mapSchemas((part, own) -> {
              String subject = subjects.subject(topic, part);
              if (!existing.contains(subject)) {
                return own;
              }
              used.add(subject);
              return subjects.existing(subject, own).<ValueFormat>map(format -> format).orElse(own);
            });
    try {
      if (!used.isEmpty()) {
        new MessageGenerators(workload, 0, _ -> formats, IdSpace.forTrial()).compile(topic);
        findings.warn(
            "the registry already has %s, so %s is written in its latest version, and the run does"
                + " not change it",
            String.join(" and ", used), topic);
      }
    } catch (TopicException e) {
      findings.refuse(
          "the messages of %s do not fit the registry's %s, which the run does not change: %s",
          topic, String.join(" and ", used), String.valueOf(e.getMessage()));
    }
  }

  static void checkIds(Drill drill, PhaseEstimator estimator, PlanFindings findings) {
    MessageGenerators generators = new MessageGenerators(drill.workload(), 0);
    for (String topic : drill.workload().topicNames()) {
      if (estimator.messagesOf(topic) > IdSpace.NARROW_IDS && generators.hasNarrowIds(topic)) {
        findings.refuse(
            "%s gets %s messages, and ids of 32 bits last for %s; give its id fields 64 bits, or"
                + " UUIDs",
            topic,
            HumanFormat.count(estimator.messagesOf(topic)),
            HumanFormat.count((double) IdSpace.NARROW_IDS));
      }
    }
  }
}
