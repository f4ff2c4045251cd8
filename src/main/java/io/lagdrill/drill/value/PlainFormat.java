package io.lagdrill.drill.value;

import io.lagdrill.drill.KeyEncoding;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** The format of a header, or of a key that has no schema: one leaf, as text or as an integer. */
public record PlainFormat(KeyEncoding encoding) implements ValueFormat {
  public static final PlainFormat TEXT = new PlainFormat(KeyEncoding.TEXT);

  /** Decodes bytes if they are valid UTF-8. */
  public static Optional<String> utf8(byte[] bytes) {
    try {
      return Optional.of(
          StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
    } catch (CharacterCodingException e) {
      return Optional.empty();
    }
  }

  private int integerBytes() {
    return encoding == KeyEncoding.INT32 ? Integer.BYTES : Long.BYTES;
  }

  /** Bytes that are not printable text come back as they are. */
  @Override
  public Value decode(byte[] bytes) {
    if (encoding == KeyEncoding.TEXT) {
      return utf8(bytes)
          .filter(text -> text.chars().noneMatch(Character::isISOControl))
          .<Value>map(Value.Text::new)
          .orElseGet(() -> new Value.Binary(bytes));
    }
    if (bytes.length != integerBytes()) {
      throw new FormatException("the key is not an integer of " + integerBytes() + " bytes");
    }
    return Value.Numeric.of(new BigInteger(bytes).longValue());
  }

  @Override
  public ValueWriter compile(Value value) {
    if (encoding == KeyEncoding.TEXT) {
      return switch (value) {
        case Value.Binary _ -> Scalars.bytes(value);
        case Value.Numeric(String digits) -> ValueWriter.utf8(digits);
        default -> Scalars.text(value);
      };
    }
    int size = integerBytes();
    ToLongFunction<MessageState> number = Scalars.integer(value, Byte.SIZE * size, true);
    return ValueWriter.ofLeaf(
        value,
        message ->
            message.out.littleEndian(
                Long.reverseBytes(number.applyAsLong(message)) >>> (Long.SIZE - Byte.SIZE * size),
                size));
  }
}
