package io.lagdrill.workflow.sample;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.NumberRange;
import io.lagdrill.drill.mask.FieldNames;
import io.lagdrill.drill.mask.FieldSurvey;
import io.lagdrill.drill.mask.MaskTable;
import io.lagdrill.drill.message.SampleFile;
import io.lagdrill.drill.schema.SchemaFormat;
import io.lagdrill.drill.schema.SchemaSource;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.registry.SchemaRegistry;
import io.lagdrill.runtime.source.DecodedTail;
import io.lagdrill.runtime.source.TopicTail;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;

/**
 * Reads the latest messages of some topics, and writes a drill that produces similar ones.
 *
 * @param schema the schema of values that have no registry's frame
 * @param messages the maximum number of messages to read from each topic
 * @param keep the fields that are not masked
 * @param ranges the numbers that the team gives some fields
 * @param raw whether values are written unmasked
 */
public record SampleRunner(
    KafkaAccess kafka,
    @Nullable SchemaRegistry registry,
    @Nullable SchemaFormat schema,
    List<String> topics,
    int messages,
    Set<String> keep,
    Map<String, NumberRange> ranges,
    boolean raw) {

  /** Writes {@code drill.yaml} and the samples into an empty directory, and says what they hold. */
  public String write(Path out) {
    List<TopicTail> tails =
        topics.stream()
            .distinct()
            .map(topic -> TopicTail.read(kafka, topic, messages, Duration.ofDays(1)))
            .toList();
    List<TopicMasker> maskers = new ArrayList<>();
    List<SampledTopic> sampled =
        raw ? tails.stream().map(this::unmasked).toList() : masked(tails, maskers);
    for (SampledTopic topic : sampled) {
      if (!topic.lines().isEmpty()) {
        save(out.resolve(topic.name() + ".samples"), topic.lines());
      }
      topic
          .schemas()
          .forEach(
              (part, format) -> saveSchema(out.resolve(topic.schemaFile(part)), format.source()));
    }
    save(
        out.resolve("drill.yaml"),
        List.of(DraftDrill.of(sampled).getBytes(StandardCharsets.UTF_8)));
    return SampleSummary.of(sampled, maskers, keep);
  }

  private SampledTopic unmasked(TopicTail tail) {
    return new SampledTopic(
        tail,
        retention(tail.topic()),
        tail.values().stream().map(SampleFile::line).toList(),
        HumanFormat.exact(tail.values().size())
            + ", NOT masked: treat the file as you would the topic",
        null);
  }

  private List<SampledTopic> masked(List<TopicTail> tails, List<TopicMasker> maskers) {
    List<DecodedTail> decoded =
        tails.stream()
            .map(tail -> DecodedTail.of(tail, Integer.MAX_VALUE, registry, schema))
            .toList();
    MaskTable table =
        new MaskTable(decoded.stream().flatMap(tail -> tail.messages().stream()).toList());
    for (DecodedTail source : decoded.stream().filter(DecodedTail::maskable).toList()) {
      FieldNames names = new FieldNames(source.messages(), keep);
      maskers.add(
          new TopicMasker(source, names, new FieldSurvey(source.messages(), names), table, ranges));
    }
    Set<String> paths =
        maskers.stream()
            .flatMap(masker -> masker.names().shownPaths().stream())
            .collect(Collectors.toCollection(TreeSet::new));
    String whyNone = maskers.isEmpty() ? decoded.getFirst().commonestFailure() : null;
    requireKnown("--keep-field", keep, paths, whyNone);
    requireKnown("--range", ranges.keySet(), paths, whyNone);
    Iterator<TopicMasker> next = maskers.iterator();
    return decoded.stream()
        .map(source ->
            source.maskable()
                ? next.next().mask(retention(source.tail().topic()), keep)
                : new SampledTopic(
                    source.tail(),
                    retention(source.tail().topic()),
                    List.of(),
                    "none, because %s; the drill sends made-up values of these sizes. Avro and Protobuf need --registry or --schema, and --raw copies anything unmasked"
                        .formatted(source.commonestFailure()),
                    null))
        .toList();
  }

  private static void requireKnown(
      String option, Set<String> named, Set<String> paths, @Nullable String whyNone) {
    for (String path : named) {
      if (!paths.contains(path)) {
        throw new UsageException(
            option
                + ": "
                + (whyNone != null
                    ? "these messages have no fields, because " + whyNone
                    : SpellingSuggester.unknown("field", path, paths)));
      }
    }
  }

  /** Reading them takes an ACL that sampling does not, so a refusal stops nothing. */
  private @Nullable Map<String, String> retention(String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    try (Admin admin = kafka.admin()) {
      Map<String, String> settings = new TreeMap<>(Comparator.reverseOrder());
      KafkaAccess.await(
              admin.describeConfigs(List.of(resource)).all(), "read the settings of " + topic)
          .values()
          .stream()
          .flatMap(config -> config.entries().stream())
          .filter(entry ->
              entry.name().matches("retention\\.(ms|bytes)")
                  && String.valueOf(entry.value()).matches("-?\\d+"))
          .forEach(entry -> settings.put(entry.name(), entry.value()));
      return settings;
    } catch (UsageException | DrillException refused) {
      return null;
    }
  }

  private void saveSchema(Path file, SchemaSource source) {
    save(file, List.of(source.text().stripTrailing().getBytes(StandardCharsets.UTF_8)));
    source
        .imports()
        .forEach((name, text) -> {
          Path imported = file.resolveSibling(name).normalize();
          if (!imported.startsWith(file.resolveSibling("").normalize())
              || imported.equals(file.normalize())) {
            throw new UsageException(
                "the schema of "
                    + file.getFileName()
                    + " imports "
                    + UnitParser.quote(name)
                    + ", which cannot be written beside it");
          }
          save(imported, List.of(text.stripTrailing().getBytes(StandardCharsets.UTF_8)));
        });
  }

  private void save(Path file, List<byte[]> lines) {
    try {
      Files.createDirectories(file.toAbsolutePath().resolveSibling(""));
      Files.createFile(file);
      if (raw && Files.getFileStore(file).supportsFileAttributeView("posix")) {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
      }
      try (OutputStream stream = new BufferedOutputStream(Files.newOutputStream(file))) {
        for (byte[] line : lines) {
          stream.write(line);
          stream.write('\n');
        }
      }
    } catch (IOException e) {
      throw new DrillException("cannot write " + file, e);
    }
  }
}
