package io.lagdrill.workflow.sample;

import io.lagdrill.core.ShellQuoting;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.FieldKind;
import io.lagdrill.drill.KeySpec;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.mask.FieldSurvey;
import io.lagdrill.drill.schema.SchemaFormat;
import io.lagdrill.report.text.TerminalText;
import io.lagdrill.runtime.source.TopicTail;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says what {@code sample} has learned and written. It shows names and counts, and no value of the
 * source.
 */
final class SampleSummary {
  private static final int MAX_NAMES_SHOWN = 60;

  private SampleSummary() {}

  static String of(List<SampledTopic> topics, List<TopicMasker> maskers, Set<String> keep) {
    TerminalText summary = new TerminalText();
    topics.forEach(topic -> describe(topic, summary));
    Set<String> names = new TreeSet<>();

    Set<String> enums = new LinkedHashSet<>();
    for (TopicMasker masker : maskers) {
      names.addAll(masker.names().judgedPaths());
      masker.survey().paths(FieldSurvey.Kind.ENUM_LIKE).stream()
          .filter(path -> !masker.names().keepsValue(path))
          .forEach(enums::add);
    }

    if (!names.isEmpty()) {
      summary.line("Field names left as they are: ", some(names));
    }
    if (!enums.isEmpty()) {
      summary
          .gap()
          .line(
              "",
              "These fields look like enums, and their masked values will fit no check and no"
                  + " routing rule. If they hold nothing private, sample again with:");
      return summary
          + "\n  --keep-field "
          + ShellQuoting.quote(
              Stream.concat(keep.stream(), enums.stream()).collect(Collectors.joining(",")));
    }
    return summary.toString();
  }

  private static String some(Collection<String> names) {
    return names.stream().limit(MAX_NAMES_SHOWN).collect(Collectors.joining(", "))
        + (names.size() > MAX_NAMES_SHOWN
            ? " and " + (names.size() - MAX_NAMES_SHOWN) + " more"
            : "");
  }

  private static void describe(SampledTopic topic, TerminalText summary) {
    TopicTail tail = topic.tail();
    SizeMix sizes = topic.sizes();
    KeySpec keys = topic.keys();
    SampledFields fields = topic.masked() == null ? null : topic.masked().fields();
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "rate",
            tail.perSecond() > 0 ? HumanFormat.rate(tail.perSecond()) : "nothing in the last day"));
    rows.add(
        List.of(
            "sizes",
            "%s on average, %s at most; they compress %s to 1"
                .formatted(
                    HumanFormat.bytes(sizes.meanBytes()),
                    HumanFormat.bytes(sizes.largestBytes()),
                    HumanFormat.count(Compressibility.of(tail.values())))));
    rows.add(List.of("retention", retention(topic.retention())));
    SchemaFormat schema = topic.schemas().get("value");
    if (schema != null) {
      rows.add(List.of("format", schema.source().language().label + ", " + schema.typeName()));
    }
    rows.add(
        List.of(
            "keys",
            fields != null && fields.keyField != null
                ? "the field " + fields.keyField
                : keys == null ? "none" : DraftDrill.distribution(keys)));
    if (fields != null) {
      rows.add(
          List.of(
              "id",
              fields.id != null
                  ? fields.id + ", fresh at each send"
                  : "none was found, so a table with a unique key takes each sample only once"));
      Map.of(
              FieldKind.ID,
              "as the id",
              FieldKind.FRESH,
              "also fresh",
              FieldKind.KEY,
              "as the key",
              FieldKind.TIME,
              "times")
          .entrySet()
          .stream()
          .sorted(Map.Entry.comparingByKey())
          .filter(kind -> fields.fields.containsValue(kind.getKey()))
          .forEach(kind ->
              rows.add(
                  List.of(
                      kind.getValue(),
                      some(
                          fields.fields.keySet().stream()
                              .filter(path -> fields.fields.get(path) == kind.getKey())
                              .toList()))));
      fields.references.forEach((path, spec) ->
          rows.add(List.of("reference", path + ": " + DraftDrill.distribution(spec))));
    }
    rows.add(List.of("samples", topic.outcome()));
    summary
        .line(
            "",
            "%s: read %s of %s messages in %d partitions"
                .formatted(
                    tail.topic(),
                    HumanFormat.exact(tail.records().size()),
                    HumanFormat.exact(tail.totalMessages()),
                    tail.partitions()))
        .table("  ", rows)
        .gap();
  }

  private static String retention(@Nullable Map<String, String> settings) {
    if (settings == null || settings.isEmpty()) {
      return "unknown; reading it needs DescribeConfigs on the topic";
    }
    long millis = Long.parseLong(settings.getOrDefault("retention.ms", "-1"));
    long bytes = Long.parseLong(settings.getOrDefault("retention.bytes", "-1"));
    return (millis < 0 ? "no time limit" : HumanFormat.seconds(millis / 1000.0))
        + (bytes < 0 ? "" : ", and " + HumanFormat.bytes((double) bytes) + " a partition");
  }
}
