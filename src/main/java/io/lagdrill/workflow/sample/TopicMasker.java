package io.lagdrill.workflow.sample;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.NumberRange;
import io.lagdrill.drill.mask.FieldNames;
import io.lagdrill.drill.mask.FieldSurvey;
import io.lagdrill.drill.mask.MaskTable;
import io.lagdrill.drill.mask.MessageMasker;
import io.lagdrill.drill.message.SampleFile;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FieldType;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.PlainFormat;
import io.lagdrill.drill.value.ValueFormat;
import io.lagdrill.drill.value.ValueWriter;
import io.lagdrill.runtime.source.DecodedTail;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Masks the latest messages of one topic.
 *
 * @param table is shared by all topics, so that a value has the same replacement in each
 * @param ranges the numbers that the team gives some fields
 */
record TopicMasker(
    DecodedTail source,
    FieldNames names,
    FieldSurvey survey,
    MaskTable table,
    Map<String, NumberRange> ranges) {
  SampledTopic mask(@Nullable Map<String, String> retention, Set<String> keep) {
    Set<String> times =
        survey.paths(FieldSurvey.Kind.TIME).stream()
            .filter(path -> !names.keepsValue(path))
            .collect(Collectors.toSet());
    MessageMasker masker = new MessageMasker(names, (_, leaf) -> table.mask(leaf), times);
    ValueFormat format = source.decoder().formats().value();
    Map<String, Integer> failures = new TreeMap<>(source.failures());
    List<DecodedMessage> samples = new ArrayList<>();
    List<byte[]> values = new ArrayList<>();
    List<byte[]> lines = new ArrayList<>();
    long bytes = 0;
    for (DecodedMessage message : source.messages()) {
      try {
        DecodedMessage masked = masker.mask(message);
        byte[] value = ValueWriter.folded(masked.compileValue(format)).bytes();
        byte[] line =
            SampleFile.line(
                format.type() == null ? value : JsonFormat.INSTANCE.encode(masked.value()),
                masked.headers(),
                masked.sentMicros());
        bytes += line.length + 1;
        if (bytes <= SampleFile.MAX_BYTES) {
          samples.add(masked);
          values.add(value);
          lines.add(line);
        }
      } catch (FormatException e) {
        failures.merge(e.reason(), 1, Integer::sum);
      }
    }
    if (samples.isEmpty()) {
      throw new UsageException(
          "no message of "
              + source.tail().topic()
              + " can be masked: "
              + String.join("; ", failures.keySet()));
    }
    SampledFields fields = new SampledFields(source, names, survey, samples, ranges);
    List<String> kept = keep.stream().filter(names.shownPaths()::contains).toList();
    String outcome =
        "%s, masked%s; they compress %s to 1%s"
            .formatted(
                HumanFormat.exact(samples.size()),
                kept.isEmpty() ? "" : " but for " + String.join(", ", kept),
                HumanFormat.count(Compressibility.of(values)),
                failures.entrySet().stream()
                    .map(failure ->
                        "; %s left out, because %s"
                            .formatted(HumanFormat.exact(failure.getValue()), failure.getKey()))
                    .collect(Collectors.joining()));
    return new SampledTopic(
        source.tail(),
        retention,
        lines,
        outcome,
        new SampledTopic.Masked(new TopicFormats(keyFormat(fields), format), fields));
  }

  /**
   * A drawn key is one text or number. Keys that are JSON, or that have several fields, become
   * text.
   */
  private ValueFormat keyFormat(SampledFields fields) {
    ValueFormat format = source.decoder().formats().key();
    boolean drawable =
        fields.keyField != null || (fields.keys != null && fields.keys.format() != null);
    boolean oneField =
        !(format.type() instanceof FieldType.Struct struct) || struct.fields().get().size() == 1;
    return drawable && oneField && !format.equals(JsonFormat.INSTANCE) ? format : PlainFormat.TEXT;
  }
}
