package io.lagdrill.drill.message;

import io.lagdrill.drill.Template;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.MessageState;
import io.lagdrill.drill.value.Scalars;
import io.lagdrill.drill.value.TimeStyle;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Turns the fields of templates into generated leaves, for one topic. */
final class TemplateLeaves {
  private final Supplier<TextPool> textPool;
  private final Value key;
  private final Value id;
  private final LongSupplier narrowSequence;

  /** This is the size of a value before it is padded. It is measured once the value is compiled. */
  private int unpaddedBytes;

  /**
   * Takes the leaves of the topic's key and id, and the numbers for a sequence in a field of 32
   * bits.
   */
  TemplateLeaves(Supplier<TextPool> textPool, Value key, Value id, LongSupplier narrowSequence) {
    this.textPool = textPool;
    this.key = key;
    this.id = id;
    this.narrowSequence = narrowSequence;
  }

  /** Returns a part's leaf. The options of a choice that stands outside a string are JSON. */
  Value of(Template.Part part, boolean inString) {
    return switch (part) {
      case Template.Literal literal -> new Value.Text(literal.json());
      case Template.Unquoted unquoted -> of(unquoted.field(), inString);
      case Template.Range(long min, long max, int decimals) ->
          new Value.GeneratedNumber(
              message -> message.random.nextLong(min, max + 1), decimals, min, max, null);
      case Template.Words(int min, int max) -> {
        byte[] words = textPool.get().words;
        yield new Value.GeneratedText(
            message -> {
              int bytes = message.random.nextInt(min, max + 1);
              message.out.put(words, message.random.nextInt(words.length - bytes), bytes);
            },
            false);
      }
      case Template.Choice choice ->
          choice(
              choice.options().stream()
                  .map(option -> inString ? new Value.Text(option) : JsonFormat.parse(option))
                  .toList(),
              choice.weights().stream().mapToDouble(weight -> weight).toArray());
      case Template.Field.SEQUENCE ->
          new Value.GeneratedNumber(
              message -> message.sequence,
              0,
              0,
              Long.MAX_VALUE,
              Value.GeneratedNumber.whole(
                  _ -> narrowSequence.getAsLong(), IdSpace.NARROW.low(), IdSpace.NARROW.high()));
      case Template.Field.UUID ->
          new Value.GeneratedText(
              message ->
                  message.out.uuid(message.random.nextLong(), message.random.nextLong() >>> 2),
              true);
      case Template.Field.TIME -> new Value.GeneratedTime(0, TimeStyle.Iso.UTC_MILLIS);
      case Template.Field.MILLIS -> new Value.GeneratedTime(0, TimeStyle.Epoch.MILLIS);
      case Template.Field.KEY -> key;
      case Template.Field.ID -> id;
      case Template.Field.PADDING -> {
        TextPool pool = textPool.get();
        ToIntFunction<MessageState> length =
            message -> Math.max(0, message.targetBytes - unpaddedBytes);
        yield new Value.GeneratedText(
            new ValueWriter.Sized(
                length,
                message -> pool.pad(message, message.out.length(), length.applyAsInt(message))),
            false);
      }
    };
  }

  static Value choice(List<Value> options, double[] weights) {
    WeightedPicker picker = new WeightedPicker(weights, 0);
    // The draw is random, or two choices of one message would be correlated.
    return new Value.GeneratedChoice(options, message -> picker.at(message.random.nextDouble()));
  }

  /** Returns the text that some parts make together. */
  Value text(List<Template.Part> parts) {
    ValueWriter writer =
        ValueWriter.join(parts.stream().map(part -> Scalars.text(of(part, true))).toList());
    return writer instanceof ValueWriter.Constant(byte[] bytes)
        ? new Value.Text(new String(bytes, StandardCharsets.UTF_8))
        : new Value.GeneratedText(writer, false);
  }

  /**
   * Compiles a JSON template as it is spelled. Its padding goes in last, so the value has exactly
   * its size.
   */
  ValueWriter json(Template template, IntFunction<Value> leafOfPart) {
    List<ValueWriter> writers = new ArrayList<>();
    for (Template.Part part : template.parts()) {
      writers.add(
          switch (part) {
            case Template.Field.PADDING -> message -> message.paddingAt = message.out.length();
            case Template.Unquoted _ ->
                JsonFormat.INSTANCE.compile(leafOfPart.apply(writers.size()));
            // The options of a choice are already spelled for their place.
            case Template.Choice _ -> Scalars.text(of(part, true));
            default -> Scalars.text(leafOfPart.apply(writers.size()));
          });
    }
    if (template.has(Template.Field.PADDING)) {
      TextPool pool = textPool.get();
      writers.add(message ->
          pool.pad(message, message.paddingAt, message.targetBytes - message.out.length()));
    }
    return ValueWriter.join(writers);
  }

  void setUnpaddedBytes(int bytes) {
    unpaddedBytes = bytes;
  }
}
