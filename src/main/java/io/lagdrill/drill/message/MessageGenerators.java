package io.lagdrill.drill.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.KeySpec;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.file.SampleFile;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Creates the message generators of one process and holds the data that they share. All of them
 * must be created on one thread.
 */
public final class MessageGenerators {
  /** A lane has room for this many sequence numbers. */
  private static final long SEQUENCES_PER_LANE = 1_000_000_000_000L;

  public static final int LANES = (int) (Long.MAX_VALUE / SEQUENCES_PER_LANE);

  private final Workload workload;
  private final int lane;
  private final ValuePools pools;
  private final Map<Path, Message[]> samples = new HashMap<>();
  private final Map<KeySpec, KeySampler> keys = new HashMap<>();
  private @Nullable TextPool textPool;

  /**
   * Creates a factory whose generators give the same messages for the same workload and lane.
   *
   * @param lane a number that is unique to each producing process of a run, so that their sequence
   *     numbers and UUIDs never collide
   */
  public MessageGenerators(Workload workload, int lane) {
    this.workload = workload;
    this.lane = lane;
    pools = new ValuePools(workload);
  }

  public MessageGenerator of(String name, int producer) {
    Topic topic = workload.topic(name);
    int topicIndex = workload.topicNames().indexOf(name);
    // Each topic has its own start too, or producers with few messages would all favour the same
    // sizes.
    double start = ((double) producer / workload.producers() + topicIndex * 0.381966) % 1;
    SplittableRandom random = new SplittableRandom(workload.seed());
    for (int part : new int[] {lane, topicIndex, producer}) {
      random = new SplittableRandom(random.nextLong() + part);
    }
    Supplier<byte @Nullable []> key = keysOf(topic, random.split());
    if (topic.template() != null) {

      return new TemplateGenerator(
          topic.template(),
          requireNonNullElse(topic.sizes(), workload.sizes()),
          new TemplateGenerator.ProducerOffsets(
              lane * SEQUENCES_PER_LANE + producer, workload.producers(), start),
          key,
          textPool(),
          random);
    }
    MessageGenerator values =
        topic.samples() == null
            ? pools.of(workload.sizesOf(name), start)
            : sampled(topic.samples(), start);
    if (topic.keys() == null) {
      return values;
    }
    return dueMillis -> {
      Message message = values.next(dueMillis);
      return new Message(key.get(), message.value(), message.crc());
    };
  }

  /** Returns a generator for a template that has no key and no padding, such as a statement. */
  public MessageGenerator ofText(Template template) {
    return new TemplateGenerator(
        template,
        workload.sizes(),
        new TemplateGenerator.ProducerOffsets(lane * SEQUENCES_PER_LANE, 1, 0),
        () -> null,
        textPool(),
        new SplittableRandom());
  }

  private TextPool textPool() {
    if (textPool == null) {
      textPool = new TextPool(workload.seed(), workload.compressibility());
    }
    return textPool;
  }

  private Supplier<byte @Nullable []> keysOf(Topic topic, SplittableRandom random) {
    if (topic.keys() == null) {
      return () -> null;
    }
    KeySampler sampler = keys.computeIfAbsent(topic.keys(), KeySampler::new);
    return () -> KeySpec.name(sampler.rank(random)).getBytes(UTF_8);
  }

  /**
   * Cycles through the samples in a shuffled order, so that repeats are as far apart as possible.
   */
  private MessageGenerator sampled(Path file, double start) {
    Message[] shuffled =
        samples.computeIfAbsent(
            file,
            first -> {
              List<byte[]> values = SampleFile.read(file);
              Collections.shuffle(values, new Random(workload.seed()));
              return values.stream().map(value -> Message.of(null, value)).toArray(Message[]::new);
            });
    int[] cursor = {(int) (start * shuffled.length)};
    return dueMillis -> {
      cursor[0] = (cursor[0] + 1) % shuffled.length;
      return shuffled[cursor[0]];
    };
  }
}
