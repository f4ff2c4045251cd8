package io.lagdrill.drill.value;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A message as trees.
 *
 * @param key the key, which is {@link Value.Word#NULL} if there is none
 * @param layoutBytes the white space that a JSON value had. It is sent after the value, so that the
 *     message keeps its size.
 * @param sentMicros when the message was sent, if that is known
 */
public record DecodedMessage(
    Value key, Value.Members headers, Value value, int layoutBytes, @Nullable Long sentMicros) {
  public static final Value.Members NO_HEADERS = new Value.Members(List.of(), false);

  /** Returns the message in which a function has replaced each leaf, given its path. */
  public DecodedMessage map(BiFunction<String, Value, Value> leaf) {
    return new DecodedMessage(
        FieldPaths.map(key, FieldPaths.KEY, leaf),
        (Value.Members) FieldPaths.map(headers, FieldPaths.HEADER, leaf),
        FieldPaths.map(value, FieldPaths.VALUE, leaf),
        layoutBytes,
        sentMicros);
  }

  /** Visits the leaves of the value, and then those of the headers and the key. */
  public void forEach(BiConsumer<String, Value> action) {
    FieldPaths.forEach(value, FieldPaths.VALUE, action);
    FieldPaths.forEach(headers, FieldPaths.HEADER, action);
    FieldPaths.forEach(key, FieldPaths.KEY, action);
  }

  /** Compiles the value, with its white space. */
  public ValueWriter compileValue(ValueFormat format) {
    ValueWriter writer = format.compile(value);
    return layoutBytes == 0 || format.type() != null
        ? writer
        : ValueWriter.join(writer, ValueWriter.utf8(" ".repeat(layoutBytes)));
  }
}
