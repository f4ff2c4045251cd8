package io.lagdrill.infra.registry;

import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.schema.FramedFormat;
import io.lagdrill.drill.schema.SchemaFormat;
import io.lagdrill.drill.schema.SchemaSource;
import io.lagdrill.drill.value.FormatException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * The subjects of one run's topics, which are named as Confluent's serializers name them. A subject
 * that exists is only read, and values are written in its latest version.
 */
public record RunSubjects(SchemaRegistry registry, RunNames names) {
  private static final String IMPORT = "-_import";

  /** Returns the subject of a topic's "key" or "value". */
  public String subject(String topic, String part) {
    return names.topic(topic) + "-" + part;
  }

  /**
   * Returns the format of a subject that exists, for values of the same type as the drill's own
   * schema has.
   */
  public Optional<FramedFormat> existing(String subject, SchemaFormat own) {
    return registry
        .latest(subject)
        .map(latest -> {
          SchemaSource source = latest.source();
          try {
            if (source == null || source.language() != own.source().language()) {
              throw new FormatException("it is not " + own.source().language().label);
            }
            return new FramedFormat(
                source.parse(
                    source.language() == SchemaSource.Language.AVRO ? null : own.typeName()),
                latest.id());
          } catch (FormatException e) {
            throw registry.failure("the subject " + subject + " cannot be used: " + e.getMessage());
          }
        });
  }

  /** Returns a topic's formats with the frames of its subjects, which must exist by now. */
  public TopicFormats framed(String topic, TopicFormats bare) {
    return bare.mapSchemas((part, own) ->
        existing(subject(topic, part), own)
            .orElseThrow(
                () -> registry.failure("the run's subject " + subject(topic, part) + " is gone")));
  }

  /**
   * Registers the schemas of a topic that have no subject yet.
   *
   * @param created is given each new subject with the id of its schema
   */
  public void register(String topic, TopicFormats bare, BiConsumer<String, Integer> created) {
    bare.schemas()
        .forEach((part, format) -> {
          String subject = subject(topic, part);
          if (registry.latest(subject).isEmpty()) {
            SchemaSource source = format.source();
            Map<String, SchemaRegistry.Reference> imports = new HashMap<>();
            int topicIndex = List.copyOf(names.topics().keySet()).indexOf(topic);
            source
                .imports()
                .forEach((name, text) -> {
                  String imported =
                      "lagdrill-%s%s-%d-%s-%04d"
                          .formatted(names.backlog(), IMPORT, topicIndex, part, imports.size());
                  imports.put(
                      name,
                      new SchemaRegistry.Reference(
                          name, imported, register(imported, source, text, imports).version()));
                });
            created.accept(subject, register(subject, source, source.text(), imports).id());
          }
        });
  }

  private SchemaRegistry.Registered register(
      String subject,
      SchemaSource source,
      String text,
      Map<String, SchemaRegistry.Reference> imports) {
    return registry.register(
        subject,
        source.language(),
        text,
        source.importsOf(text).stream().map(imports::get).filter(Objects::nonNull).toList());
  }

  /**
   * Picks a run's own subjects, in an order in which none is deleted while another refers to it. A
   * subject without the run's id in its name must still have the schema that the run gave it.
   *
   * @param created the id of the schema of each subject that the run registered
   */
  public static List<String> own(
      SchemaRegistry registry, List<String> subjects, String run, Map<String, Integer> created) {
    Predicate<String> named = subject -> RunNames.runOf(subject).filter(run::equals).isPresent();
    Predicate<String> unchanged =
        subject ->
            registry
                .latest(subject)
                .filter(latest -> Objects.equals(latest.id(), created.get(subject)))
                .isPresent();
    List<String> taken =
        subjects.stream()
            .filter(subject ->
                created.containsKey(subject) && !named.test(subject) && !unchanged.test(subject))
            .toList();
    return subjects.stream()
        .filter(subject ->
            (named.test(subject) || created.containsKey(subject)) && !taken.contains(subject))
        // A subject that the team has taken over may still refer to the run's imports.
        .filter(subject -> taken.isEmpty() || !subject.contains(IMPORT))
        .sorted(
            Comparator.comparing((String subject) -> subject.contains(IMPORT))
                .thenComparing(Comparator.reverseOrder()))
        .toList();
  }
}
