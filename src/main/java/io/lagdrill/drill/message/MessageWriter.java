package io.lagdrill.drill.message;

import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.MessageState;
import io.lagdrill.drill.value.PlainFormat;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueFormat;
import io.lagdrill.drill.value.ValueWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes the key, the value and the headers of a message. What is constant is encoded only once.
 */
public final class MessageWriter {
  private record HeaderWriter(String name, @Nullable ValueWriter value) {}

  private final @Nullable ValueWriter key;
  private final ValueWriter value;
  private final int constantCrc;
  private final List<HeaderWriter> headers;

  /** Compiles the key and the headers. A key that is {@link Value.Word#NULL} is left out. */
  public MessageWriter(Value key, ValueFormat keyFormat, ValueWriter value, Value.Members headers) {
    this.key = key == Value.Word.NULL ? null : keyFormat.compile(key);
    this.value = value;
    constantCrc =
        value instanceof ValueWriter.Constant(byte[] bytes) ? Stamp.crc(ByteBuffer.wrap(bytes)) : 0;
    this.headers =
        headers.members().stream()
            .map(header ->
                new HeaderWriter(
                    header.name(),
                    header.value() == Value.Word.NULL
                        ? null
                        : PlainFormat.TEXT.compile(header.value())))
            .toList();
  }

  /** Compiles a whole message. */
  public static MessageWriter of(DecodedMessage message, TopicFormats formats) {
    return new MessageWriter(
        message.key(), formats.key(), message.compileValue(formats.value()), message.headers());
  }

  public Message write(MessageState state) {
    byte[] bytes = bytesOf(value, state);
    return withValue(
        bytes,
        value instanceof ValueWriter.Constant ? constantCrc : Stamp.crc(ByteBuffer.wrap(bytes)),
        state);
  }

  /** Writes the key and the headers around a value that was made elsewhere. */
  Message withValue(byte[] bytes, int crc, MessageState state) {
    List<Message.Header> written = headers.isEmpty() ? List.of() : new ArrayList<>(headers.size());
    for (HeaderWriter header : headers) {
      written.add(
          new Message.Header(
              header.name, header.value == null ? null : bytesOf(header.value, state)));
    }
    return new Message(key == null ? null : bytesOf(key, state), bytes, crc, written);
  }

  private static byte[] bytesOf(ValueWriter writer, MessageState state) {
    return writer instanceof ValueWriter.Constant(byte[] bytes) ? bytes : state.bytesOf(writer);
  }
}
