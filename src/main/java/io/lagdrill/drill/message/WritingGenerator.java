package io.lagdrill.drill.message;

import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.value.MessageState;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Generates one producer's messages from a topic's compiled writers, which it takes in turn. */
final class WritingGenerator implements MessageGenerator {
  /**
   * The offsets that keep one producer's messages different from the others'.
   *
   * @param step the difference between its consecutive sequence numbers
   * @param start its starting point, from 0 to 1, in the writers, the size mix and the padding
   */
  record ProducerOffsets(long firstSequence, int step, double start) {}

  private final TopicIdentity identity;
  private final MessageWriter[] writers;
  private final @Nullable MessageGenerator plainValues;
  private final int[] sizes;
  private final WeightedPicker sizePicker;
  private final int step;
  private final SplittableRandom keyRandom;
  private final MessageState state;
  private int cursor;

  /**
   * Creates a generator. With {@code plainValues}, the writers give only the keys and the headers.
   */
  WritingGenerator(
      TopicWriters topic,
      @Nullable MessageGenerator plainValues,
      SizeMix mix,
      ProducerOffsets offsets,
      SplittableRandom random) {
    this.plainValues = plainValues;
    identity = topic.identity();
    writers = topic.writers().toArray(MessageWriter[]::new);
    cursor = (int) (offsets.start * writers.length);
    sizes = mix.entries().stream().mapToInt(SizeMix.Entry::bytes).toArray();
    sizePicker =
        new WeightedPicker(
            mix.entries().stream().mapToDouble(SizeMix.Entry::share).toArray(), offsets.start);
    step = offsets.step;
    keyRandom = random.split();
    state = new MessageState(random);
    state.sequence = offsets.firstSequence - step;
    state.paddingCursor = (int) (offsets.start * TextPool.BYTES);
  }

  @Override
  public Message next(long dueMillis) {
    state.dueMillis = dueMillis;
    state.sequence += step;
    state.targetBytes = sizes[sizePicker.next()];
    identity.begin(state, keyRandom);
    cursor = cursor + 1 == writers.length ? 0 : cursor + 1;
    if (plainValues == null) {
      return writers[cursor].write(state);
    }
    Message plain = plainValues.next(dueMillis);
    return writers[cursor].withValue(plain.value(), plain.crc(), state);
  }
}
