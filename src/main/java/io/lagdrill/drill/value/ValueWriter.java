package io.lagdrill.drill.value;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * Writes a value or a part of one. A value is compiled to writers once, and all that is the same in
 * every message is folded into constants, so that sending costs little more than copying.
 */
@FunctionalInterface
public interface ValueWriter {
  ValueWriter NOTHING = new Constant(new byte[0]);

  void write(MessageState message);

  /** Bytes that are the same in every message. */
  @SuppressWarnings("ArrayRecordComponent") // Writers are never compared.
  record Constant(byte[] bytes) implements ValueWriter {
    @Override
    public void write(MessageState message) {
      message.out.put(bytes);
    }
  }

  /** Several writers, one after the other. */
  @SuppressWarnings("ArrayRecordComponent") // Writers are never compared.
  record Concatenation(ValueWriter[] parts) implements ValueWriter {
    @Override
    public void write(MessageState message) {
      for (ValueWriter part : parts) {
        part.write(message);
      }
    }
  }

  /**
   * Content whose length is known before it is written, so that it need not be moved to make room
   * for that.
   */
  record Sized(ToIntFunction<MessageState> length, ValueWriter content) implements ValueWriter {
    @Override
    public void write(MessageState message) {
      content.write(message);
    }
  }

  /** Runs a writer that draws nothing, and returns its bytes as a constant. */
  static Constant folded(ValueWriter writer) {
    return writer instanceof Constant constant
        ? constant
        : new Constant(new MessageState(new SplittableRandom(0)).bytesOf(writer));
  }

  /** Returns the writer of a leaf, as a constant unless the leaf is generated. */
  static ValueWriter ofLeaf(Value leaf, ValueWriter writer) {
    return leaf instanceof Value.Generated ? writer : folded(writer);
  }

  static Constant utf8(String text) {
    return new Constant(Scalars.requireUnicode(text).getBytes(StandardCharsets.UTF_8));
  }

  static ValueWriter join(ValueWriter... writers) {
    return join(List.of(writers));
  }

  /** Joins writers, and merges the constants that are next to each other. */
  static ValueWriter join(List<ValueWriter> writers) {
    List<ValueWriter> parts = new ArrayList<>();
    ByteSink pending = new ByteSink();
    for (ValueWriter writer : writers) {
      for (ValueWriter part :
          writer instanceof Concatenation inner ? inner.parts : new ValueWriter[] {writer}) {
        if (part instanceof Constant constant) {
          pending.put(constant.bytes);
        } else {
          if (pending.length() > 0) {
            parts.add(new Constant(pending.takeFrom(0)));
          }
          parts.add(part);
        }
      }
    }
    if (pending.length() > 0 || parts.isEmpty()) {
      parts.add(new Constant(pending.takeFrom(0)));
    }
    return parts.size() == 1
        ? parts.getFirst()
        : new Concatenation(parts.toArray(ValueWriter[]::new));
  }

  /** Puts the length before some content. Avro's lengths are signed, and Protobuf's are not. */
  static ValueWriter withLength(ValueWriter content, boolean signed) {
    if (content instanceof Sized(ToIntFunction<MessageState> length, ValueWriter sized)) {
      return message -> {
        message.out.varint((long) length.applyAsInt(message) << (signed ? 1 : 0));
        sized.write(message);
      };
    }
    ValueWriter writer =
        message -> {
          ByteSink out = message.out;
          int at = out.length();
          out.put(0);
          content.write(message);
          out.fillVarint(at, (out.length() - at - 1L) << (signed ? 1 : 0));
        };
    return content instanceof Constant ? folded(writer) : writer;
  }

  /** Compiles each option of a choice, and writes the one that a message draws. */
  static ValueWriter choosing(Value.GeneratedChoice choice, Function<Value, ValueWriter> compile) {
    ValueWriter[] options = choice.options().stream().map(compile).toArray(ValueWriter[]::new);
    ToIntFunction<MessageState> index = choice.index();
    return message -> options[index.applyAsInt(message)].write(message);
  }
}
