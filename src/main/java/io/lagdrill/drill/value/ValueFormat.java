package io.lagdrill.drill.value;

import org.jspecify.annotations.Nullable;

/**
 * Turns the bytes of a key or a value into a {@link Value} and back. All threads may share one
 * instance.
 */
public interface ValueFormat {
  /**
   * Compiles a value to a writer of its bytes.
   *
   * @throws FormatException if the value does not fit the format's schema
   */
  ValueWriter compile(Value value);

  /**
   * Decodes all of the bytes.
   *
   * @throws FormatException if they are not one value of this format
   */
  Value decode(byte[] bytes);

  /** Returns the type that the schema gives a value, or null if the format has no schema. */
  default @Nullable FieldType type() {
    return null;
  }

  /** Encodes a value that has only constants. */
  default byte[] encode(Value value) {
    return ValueWriter.folded(compile(value)).bytes();
  }

  /** Returns how many of a decoded value's bytes only laid it out, as white space does in JSON. */
  default int layoutBytes(byte[] bytes, Value decoded) {
    return 0;
  }
}
