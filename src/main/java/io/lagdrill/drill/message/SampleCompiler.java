package io.lagdrill.drill.message;

import io.lagdrill.drill.Topic;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.TimeStyle;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueFormat;
import io.lagdrill.drill.value.ValueWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Compiles a topic's samples. They are sent byte for byte unless they have a schema or fields that
 * change.
 */
record SampleCompiler(TopicCompiler compiler) {
  TopicWriters compile(List<SampleFile.Sample> samples) {
    Topic topic = compiler.topic();
    if (topic.schema() == null && !topic.changesSamples() && topic.keyField() == null) {
      TopicIdentity identity = compiler.identity(null);
      return new TopicWriters(
          identity,
          shuffled(
              samples.stream()
                  .map(sample ->
                      compiler.writer(
                          identity,
                          identity.key(),
                          new ValueWriter.Constant(sample.value()),
                          sample.headers()))),
          () -> samples.stream().flatMap(SampleCompiler::asJson).toList(),
          0);
    }
    List<DecodedMessage> decoded = samples.stream().map(this::decode).toList();
    FieldLeaves leaves = FieldLeaves.ofMessages(decoded);
    String id = topic.id();
    TopicIdentity identity =
        compiler.identity(id == null ? null : IdShape.like(leaves.identifiers("id", id)));
    if (id != null && leaves.single("id", id).size() < decoded.size()) {
      throw new TopicException(
          "id",
          "only %d of the %d samples have %s".formatted(leaves.at(id).size(), decoded.size(), id));
    }
    if (topic.keyField() != null) {
      leaves.single("key_field", topic.keyField());
    }
    FieldRules rules = rules(identity, leaves);
    return new TopicWriters(
        identity,
        shuffled(
            decoded.stream()
                .map(rules::apply)
                .map(message ->
                    compiler.writer(
                        identity,
                        keyOf(message, identity),
                        TopicException.at(
                            "fields", () -> message.compileValue(compiler.formats().value())),
                        message.headers()))),
        () -> decoded.stream().map(DecodedMessage::value).toList(),
        0);
  }

  private static Stream<Value> asJson(SampleFile.Sample sample) {
    try {
      return Stream.of(JsonFormat.INSTANCE.decode(sample.value()));
    } catch (FormatException notJson) {
      return Stream.empty();
    }
  }

  /** The order is shuffled, so that neighbours in the file do not compress together. */
  private List<MessageWriter> shuffled(Stream<MessageWriter> writers) {
    List<MessageWriter> list = new ArrayList<>(writers.toList());
    Collections.shuffle(list, new Random(compiler.seed()));
    return list;
  }

  /**
   * A sample with a schema is encoded and decoded, which checks it and gives its leaves their
   * types.
   */
  private DecodedMessage decode(SampleFile.Sample sample) {
    ValueFormat format = compiler.formats().value();
    try {
      Value json = JsonFormat.INSTANCE.decode(sample.value());
      Value value = format.type() == null ? json : format.decode(format.encode(json));
      return new DecodedMessage(
          Value.Word.NULL,
          sample.headers(),
          value,
          format.layoutBytes(sample.value(), json),
          sample.sentMicros());
    } catch (FormatException e) {
      throw new FormatException(sample.place() + ": " + e.getMessage());
    }
  }

  private Value keyOf(DecodedMessage message, TopicIdentity identity) {
    String field = compiler.topic().keyField();
    return field == null
        ? identity.key()
        : FieldLeaves.ofMessages(List.of(message)).at(field).stream()
            .findFirst()
            .orElse(Value.Word.NULL);
  }

  private FieldRules rules(TopicIdentity identity, FieldLeaves leaves) {
    Topic topic = compiler.topic();
    Map<String, UnaryOperator<Value>> replacements = new HashMap<>();
    Set<String> times = new HashSet<>();
    topic
        .fields()
        .forEach((path, kind) -> {
          List<Value> examples = leaves.named("fields", path);
          switch (kind) {
            case ID -> replacements.put(path, FieldRules.putting(identity.id()));
            case KEY -> replacements.put(path, FieldRules.putting(identity.key()));
            case FRESH ->
                replacements.put(
                    path,
                    FieldRules.putting(identity.fresh(path, leaves.identifiers("fields", path))));
            case TIME -> {
              if (examples.stream().allMatch(example -> TimeStyle.parse(example).isEmpty())) {
                throw new TopicException(
                    "fields", path + " holds neither times in ISO 8601 nor counts since the epoch");
              }
              times.add(path);
            }
          }
        });
    for (String path : topic.references().keySet()) {
      // References that are equal in every sample stay equal, and follow the first of them.
      List<String> equal =
          topic.references().keySet().stream()
              .filter(other -> other.equals(path) || leaves.areEqual(path, other))
              .toList();
      replacements.put(
          path,
          FieldRules.putting(
              TopicIdentity.reference(
                  Objects.requireNonNull(topic.references().get(equal.getFirst())),
                  leaves.identifiers("references", path),
                  equal.size() > 1 ? equal.getFirst() : null)));
    }
    if (topic.id() != null) {
      replacements.put(topic.id(), FieldRules.putting(identity.id()));
    }
    return new FieldRules(replacements, times);
  }
}
