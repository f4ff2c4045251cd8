package io.lagdrill.drill.message;

import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.PlainFormat;
import io.lagdrill.drill.value.Scalars;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueWriter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Creates the message generators of one process and holds the data that they share. All of them
 * must be created on one thread.
 */
public final class MessageGenerators {
  /** A lane has room for this many sequence numbers. */
  private static final long SEQUENCES_PER_LANE = 1_000_000_000_000L;

  public static final int LANES = (int) (Long.MAX_VALUE / SEQUENCES_PER_LANE);

  /**
   * Messages that are only measured are due at this time, so that they always have the same sizes.
   */
  static final long TRIAL_MILLIS = 1_800_000_000_123L;

  private static final int MEASURED_MESSAGES = 2000;

  private final Workload workload;
  private final int lane;
  private final Function<String, TopicFormats> formats;
  private final IdSpace ids;
  private final ValuePools pools;
  private final Map<String, TopicWriters> compiled = new HashMap<>();
  private @Nullable TextPool textPool;

  /**
   * Creates a factory whose generators give the same messages for the same workload and lane, apart
   * from their fresh ids.
   *
   * @param lane a number that is unique to each producing process of a run, so that their sequence
   *     numbers and UUIDs never collide
   * @param formats gives a topic's formats by its name
   */
  public MessageGenerators(
      Workload workload, int lane, Function<String, TopicFormats> formats, IdSpace ids) {
    this.workload = workload;
    this.lane = lane;
    this.formats = formats;
    this.ids = ids;
    pools = new ValuePools(workload);
  }

  /** Creates a factory for messages that go to no topic. Their values have no registry's frame. */
  public MessageGenerators(Workload workload, int lane) {
    this(workload, lane, name -> TopicFormats.of(workload.topic(name)), IdSpace.forTrial());
  }

  /**
   * Returns one producer's generator. A mirrored topic has none, so it gets plain values of its
   * sizes.
   */
  public MessageGenerator of(String name, int producer) {
    Topic topic = workload.topic(name);
    int topicIndex = workload.topicNames().indexOf(name);
    // Each topic has its own start too, or producers with few messages would all favour the same
    // sizes.
    double start = ((double) producer / workload.producers() + topicIndex * 0.381966) % 1;
    if (topic.mirror() != null
        || (!topic.hasOwnValues() && topic.keys() == null && topic.headers().isEmpty())) {
      return pools.of(workload.sizesOf(name), start);
    }
    SplittableRandom random = new SplittableRandom(workload.seed());
    for (int part : new int[] {lane, topicIndex, producer}) {
      random = new SplittableRandom(random.nextLong() + part);
    }
    return new WritingGenerator(
        writers(name),
        topic.hasOwnValues() ? null : pools.of(workload.sizesOf(name), start),
        Objects.requireNonNullElse(topic.sizes(), workload.sizes()),
        new WritingGenerator.ProducerOffsets(
            lane * SEQUENCES_PER_LANE + producer, workload.producers(), start),
        random);
  }

  /** Returns a generator for a template that has no key and no padding, such as a statement. */
  public MessageGenerator ofText(Template template) {
    TopicIdentity identity = new TopicIdentity("", null, null, false, ids);
    ValueWriter text = Scalars.text(identity.templateLeaves(this::textPool).text(template.parts()));
    MessageWriter writer =
        new MessageWriter(Value.Word.NULL, PlainFormat.TEXT, text, DecodedMessage.NO_HEADERS);
    return new WritingGenerator(
        new TopicWriters(identity, List.of(writer), List::of, 0),
        null,
        workload.sizes(),
        new WritingGenerator.ProducerOffsets(lane * SEQUENCES_PER_LANE, 1, 0),
        new SplittableRandom());
  }

  /** Returns a function that adds a mirrored topic's own headers to those of a message. */
  public UnaryOperator<Value.Members> headersOf(String name, TopicIdentity identity) {
    TemplateLeaves leaves = identity.templateLeaves(this::textPool);
    Topic topic = workload.topic(name);
    Value.Members added = TopicCompiler.withHeaders(topic, DecodedMessage.NO_HEADERS, leaves);
    return own -> added.members().isEmpty() ? own : TopicCompiler.withHeaders(topic, own, leaves);
  }

  /** Compiles a topic now, or throws a {@link TopicException}. */
  public void compile(String name) {
    writers(name);
  }

  /** Returns the fields of a topic's values. */
  public TopicFields fieldsOf(String name) {
    return TopicFields.of(formats.apply(name).value().type(), writers(name).shapes().get());
  }

  /** Returns whether a topic has ids of only 32 bits. */
  public boolean hasNarrowIds(String name) {
    return workload.topic(name).mirror() == null && writers(name).identity().hasNarrowIds();
  }

  /** Measures the values of a topic that has a template, a schema or samples. */
  public SizeMix measure(String name) {
    Topic topic = workload.topic(name);
    TopicWriters writers = writers(name);
    if (topic.template() != null && topic.template().has(Template.Field.PADDING)) {
      Map<Integer, Double> shares = new LinkedHashMap<>();
      Objects.requireNonNullElse(topic.sizes(), workload.sizes())
          .entries()
          .forEach(entry ->
              shares.merge(
                  Math.max(entry.bytes(), writers.unpaddedBytes()), entry.share(), Double::sum));
      return new SizeMix(
          shares.entrySet().stream()
              .map(share -> new SizeMix.Entry(share.getKey(), share.getValue()))
              .toList());
    }
    MessageGenerator generator = of(name, 0);
    return SizeMix.of(
        IntStream.range(0, topic.samples() != null ? writers.writers().size() : MEASURED_MESSAGES)
            .map(_ -> Math.max(1, generator.next(TRIAL_MILLIS).value().length))
            .toArray());
  }

  private TopicWriters writers(String name) {
    return compiled.computeIfAbsent(
        name,
        _ ->
            new TopicCompiler(
                    name,
                    workload.topic(name),
                    formats.apply(name),
                    ids,
                    this::textPool,
                    workload.seed())
                .compile());
  }

  private TextPool textPool() {
    if (textPool == null) {
      textPool = new TextPool(workload.seed(), workload.compressibility());
    }
    return textPool;
  }
}
