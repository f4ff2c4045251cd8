package io.lagdrill.drill.schema;

import io.lagdrill.drill.value.FieldType;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueFormat;
import io.lagdrill.drill.value.ValueWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalInt;

/**
 * Confluent's wire format: a zero byte, the schema's id in the registry, and then the bare
 * encoding.
 */
public final class FramedFormat implements ValueFormat {
  /** This is the size of the zero byte and the id. */
  public static final int ID_BYTES = 5;

  private final SchemaFormat bare;
  private final byte[] frame;

  public FramedFormat(SchemaFormat bare, int schemaId) {
    this.bare = bare;
    byte[] index = bare.wireIndex();
    frame =
        ByteBuffer.allocate(ID_BYTES + index.length)
            .put((byte) 0)
            .putInt(schemaId)
            .put(index)
            .array();
  }

  /** Returns the schema's id, if the bytes start as the wire format does. */
  public static OptionalInt schemaIdOf(byte[] bytes) {
    return bytes.length >= ID_BYTES && bytes[0] == 0
        ? OptionalInt.of(ByteBuffer.wrap(bytes).getInt(1))
        : OptionalInt.empty();
  }

  @Override
  public ValueWriter compile(Value value) {
    return ValueWriter.join(new ValueWriter.Constant(frame), bare.compile(value));
  }

  @Override
  public Value decode(byte[] bytes) {
    if (bytes.length < frame.length
        || !Arrays.equals(frame, 0, frame.length, bytes, 0, frame.length)) {
      throw new FormatException("the value does not start with the id of the topic's schema");
    }
    return bare.decode(Arrays.copyOfRange(bytes, frame.length, bytes.length));
  }

  @Override
  public FieldType type() {
    return bare.type();
  }
}
