package io.lagdrill.drill.message;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.drill.IdFormat;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FieldType;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.MessageState;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a topic's template, schema or samples, with its keys and headers. A mistake is a {@link
 * TopicException}.
 */
record TopicCompiler(
    String name,
    Topic topic,
    TopicFormats formats,
    IdSpace ids,
    Supplier<TextPool> textPool,
    long seed) {
  /** Values that are made up from a schema have so many different shapes. */
  private static final int SHAPES = 256;

  private static final int MEASURED_MESSAGES = 200;

  TopicWriters compile() {
    Path samples = topic.samples();
    Template template = topic.template();
    FieldType type = formats.value().type();
    if (samples != null) {
      return TopicException.at(
          "samples", () -> new SampleCompiler(this).compile(SampleFile.read(samples)));
    }
    if (template != null) {
      return TopicException.at("template", () -> template(template));
    }
    if (type != null) {
      return TopicException.at("schema", () -> madeUp(type));
    }
    TopicIdentity identity = identity(null);
    return new TopicWriters(
        identity,
        List.of(writer(identity, identity.key(), ValueWriter.NOTHING, DecodedMessage.NO_HEADERS)),
        List::of,
        0);
  }

  TopicIdentity identity(@Nullable IdShape idShape) {
    return new TopicIdentity(
        name,
        topic.keys(),
        idShape,
        topic.keyField() != null && topic.keyField().equals(topic.id()),
        ids);
  }

  /** Compiles a message. The drill file's headers replace those of the same name. */
  MessageWriter writer(
      TopicIdentity identity, Value key, ValueWriter value, Value.Members ownHeaders) {
    FieldType keyType = formats.key().type();
    Value wholeKey =
        keyType == null || key == Value.Word.NULL ? key : SchemaExamples.keyOf(keyType, key);
    Value.Members headers = withHeaders(topic, ownHeaders, identity.templateLeaves(textPool));
    return TopicException.at(
        keyType != null ? "key_schema" : "key_encoding",
        () -> new MessageWriter(wholeKey, formats.key(), value, headers));
  }

  static Value.Members withHeaders(Topic topic, Value.Members own, TemplateLeaves leaves) {
    List<Value.Member> headers = new ArrayList<>(own.members());
    headers.removeIf(header -> topic.headers().containsKey(header.name()));
    topic
        .headers()
        .forEach(
            (header, text) -> headers.add(new Value.Member(header, leaves.text(text.parts()))));
    return new Value.Members(headers, false);
  }

  private TopicWriters template(Template template) {
    TemplateTree tree = new TemplateTree(template);
    TemplateTree.IdPlace place = topic.id() == null ? null : tree.idAt(topic.id());
    if (place == null) {
      return template(template, tree, null, null);
    }
    IdFormat.Kind kind =
        template.parts().get(place.part()) == Template.Field.UUID
            ? IdFormat.Kind.UUID
            : tree.isInString(place.part())
                    && (formats.value().type() == null
                        || !(place.prefix() + place.suffix()).isEmpty())
                ? IdFormat.Kind.DIGITS
                : IdFormat.Kind.NUMBER;
    IdFormat format = new IdFormat(place.prefix(), kind, 0, place.suffix());
    return firstThatFits(
        List.of(new IdShape(format, false), new IdShape(format, true)),
        shape -> template(template, tree, place, shape));
  }

  private TopicWriters template(
      Template template,
      TemplateTree tree,
      TemplateTree.@Nullable IdPlace place,
      @Nullable IdShape idShape) {
    TopicIdentity identity = identity(idShape);
    TemplateLeaves leaves = identity.templateLeaves(textPool);
    IntFunction<Value> leafOfPart =
        part ->
            place != null && idShape != null && part == place.part()
                ? IdShape.spell(
                    new IdFormat("", idShape.format().kind(), 0, ""),
                    message -> message.idNumber,
                    idShape.numbers())
                : leaves.of(
                    template.parts().get(part),
                    tree.isInString(part)
                        || template.parts().get(part) instanceof Template.Literal);
    ValueWriter value =
        formats.value().type() == null
            ? leaves.json(template, leafOfPart)
            : formats.value().compile(tree.fill(leafOfPart));
    int unpaddedBytes = typicalBytes(value, identity);
    leaves.setUnpaddedBytes(unpaddedBytes);
    return new TopicWriters(
        identity,
        List.of(writer(identity, identity.key(), value, DecodedMessage.NO_HEADERS)),
        () -> List.of(tree.shape()),
        unpaddedBytes);
  }

  private static int typicalBytes(ValueWriter value, TopicIdentity identity) {
    MessageState message = new MessageState(new SplittableRandom(0));
    message.dueMillis = MessageGenerators.TRIAL_MILLIS;
    long bytes = 0;
    for (int i = 0; i < MEASURED_MESSAGES; i++) {
      identity.begin(message, message.random);
      bytes += message.bytesOf(value).length;
    }
    return (int) (bytes / MEASURED_MESSAGES);
  }

  private TopicWriters madeUp(FieldType type) {
    String id = topic.id();
    if (id == null) {
      return madeUp(type, null);
    }
    if (!type.has(List.of(id.split("\\.", -1)))) {
      throw new TopicException(
          "id",
          SpellingSuggester.unknown(
              "field", id, FieldLeaves.of(madeUp(type, null).shapes().get()).paths()));
    }
    return TopicException.at(
        "id",
        () ->
            firstThatFits(
                List.of(
                    new IdShape(IdFormat.UUID, false),
                    new IdShape(IdFormat.NUMBER, false),
                    new IdShape(IdFormat.NUMBER, true)),
                shape -> madeUp(type, shape)));
  }

  private TopicWriters madeUp(FieldType type, @Nullable IdShape idShape) {
    TopicIdentity identity = identity(idShape);
    Map<String, Value> given = new HashMap<>();
    if (idShape != null) {
      given.put(topic.id(), identity.id());
    }
    SchemaExamples examples = new SchemaExamples(identity.templateLeaves(textPool), given, seed);
    List<Value> shapes = Stream.generate(() -> examples.next(type)).limit(SHAPES).toList();
    return new TopicWriters(
        identity,
        shapes.stream()
            .map(shape ->
                writer(
                    identity,
                    identity.key(),
                    formats.value().compile(shape),
                    DecodedMessage.NO_HEADERS))
            .toList(),
        () -> shapes,
        0);
  }

  /** An id takes the first shape that its field and the key allow. */
  private static TopicWriters firstThatFits(
      List<IdShape> shapes, Function<IdShape, TopicWriters> compile) {
    for (IdShape shape : shapes.subList(0, shapes.size() - 1)) {
      try {
        return compile.apply(shape);
      } catch (FormatException | TopicException tooWide) {
        // The next shape may fit, and the last one reports why none does.
      }
    }
    return compile.apply(shapes.getLast());
  }
}
