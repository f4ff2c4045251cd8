package io.lagdrill.drill.message;

import io.lagdrill.drill.IdFormat;
import io.lagdrill.drill.KeySpec;
import io.lagdrill.drill.value.MessageState;
import io.lagdrill.drill.value.Value;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The leaves of one topic that identify things: its id, its key, its fresh fields and its
 * references.
 */
public final class TopicIdentity {
  private final String name;
  private final IdSpace ids;
  private final @Nullable LongSupplier idNumbers;
  private final @Nullable KeySpec keys;
  private final @Nullable KeySampler keySampler;
  private final Value id;
  private final Value key;
  private boolean narrow;

  /** Creates the leaves. {@code idShape} is null if the topic's messages have no id. */
  public TopicIdentity(
      String name,
      @Nullable KeySpec keys,
      @Nullable IdShape idShape,
      boolean keyedById,
      IdSpace ids) {
    this.name = name;
    this.ids = ids;
    this.keys = keys == null ? null : keys.asKeys();
    keySampler = keys == null ? null : new KeySampler(keys);
    idNumbers = idShape == null ? null : ids.numbers("the id of " + name, idShape.narrow());
    narrow = idShape != null && idShape.narrow();
    id =
        idShape == null
            ? Value.Word.NULL
            : IdShape.spell(idShape.format(), message -> message.idNumber, idShape.numbers());
    key =
        keyedById
            ? id
            : this.keys == null
                ? Value.Word.NULL
                : IdShape.spell(
                    Objects.requireNonNull(this.keys.format()),
                    message -> message.keyNumber,
                    this.keys.numbers());
  }

  /** Draws the id and the key of a message, before any of it is written. */
  public void begin(MessageState message, SplittableRandom keyRandom) {
    if (idNumbers != null) {
      message.idNumber = idNumbers.getAsLong();
    }
    if (keys != null && keySampler != null) {
      message.keyNumber = keys.numberOf(keySampler.rank(keyRandom));
    }
  }

  public Value id() {
    return id;
  }

  public Value key() {
    return key;
  }

  /** Returns whether the id or a fresh field has only 32 bits. */
  boolean hasNarrowIds() {
    return narrow;
  }

  /** Returns a leaf with a new value at each send, like those that a field has. */
  public Value fresh(String path, List<Value> examples) {
    IdShape shape = IdShape.like(examples);
    narrow |= shape.narrow();
    return shape.fresh(ids, "the field " + path + " of " + name);
  }

  /**
   * Returns a leaf that draws one of a reference's values.
   *
   * @param shared names a draw that is the same wherever a message has it, or is null for one of
   *     the leaf's own
   */
  static Value reference(KeySpec spec, List<Value> examples, @Nullable String shared) {
    KeySampler sampler = new KeySampler(spec);
    return IdShape.spell(
        formatOf(spec, examples),
        message ->
            spec.numberOf(
                sampler.rank(
                    shared == null
                        ? message.random
                        : new SplittableRandom(
                            IdShape.scramble(message.sequence) + shared.hashCode()))),
        spec.numbers());
  }

  /** Returns a function that gives the one value of a reference that a hash stands for. */
  public static LongFunction<Value> referenceByHash(KeySpec spec, List<Value> examples) {
    IdFormat format = formatOf(spec, examples);
    return hash -> {
      long number = spec.numberOf(Math.floorMod(hash, spec.distinct()));
      return IdShape.spell(format, _ -> number, spec.numbers());
    };
  }

  private static IdFormat formatOf(KeySpec spec, List<Value> examples) {
    return spec.format() != null ? spec.format() : IdShape.like(examples).format();
  }

  /** Returns the leaves that a topic's templates can use. */
  TemplateLeaves templateLeaves(Supplier<TextPool> textPool) {
    return new TemplateLeaves(textPool, key, id, ids.numbers("the sequence of " + name, true));
  }
}
