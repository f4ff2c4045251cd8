package io.lagdrill.drill.schema;

import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.PlainFormat;
import io.lagdrill.drill.value.Value;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Decodes one value of Avro's binary encoding. No length in the bytes is trusted, so garbage cannot
 * fill the heap.
 */
final class AvroDecoder {
  /** An element may take no bytes, so an array may be this much longer than its message. */
  private static final int MAX_EMPTY_ELEMENTS = 10_000;

  private final BinaryDecoder in;
  private final int size;
  private long elementsLeft;
  private int depth;

  private AvroDecoder(byte[] bytes) {
    in = DecoderFactory.get().binaryDecoder(bytes, null);
    size = bytes.length;
    elementsLeft = (long) size + MAX_EMPTY_ELEMENTS;
  }

  static Value decode(byte[] bytes, Schema schema) {
    AvroDecoder decoder = new AvroDecoder(bytes);
    try {
      Value value = decoder.read(schema);
      require(decoder.in.isEnd());
      return value;
    } catch (IOException
        | AvroRuntimeException
        | UnsupportedOperationException
        | DateTimeException
        | ArithmeticException
        | NumberFormatException e) {
      throw new FormatException("the value is not Avro of the schema " + schema.getFullName());
    }
  }

  private static void require(boolean wellFormed) throws IOException {
    if (!wellFormed) {
      throw new IOException("malformed");
    }
  }

  private Value read(Schema schema) throws IOException {
    require(++depth <= Value.MAX_DEPTH);
    Value value =
        switch (AvroMeaning.of(schema)) {
          case AvroMeaning.Decimal decimal ->
              new Value.Numeric(
                  new BigDecimal(new BigInteger(bytes(schema)), decimal.scale()).toPlainString());
          case AvroMeaning.Timestamp time -> timestamp(in.readLong(), time);
          case AvroMeaning.TimeOfDay time ->
              new Value.Text(
                  DateTimeFormatter.ISO_LOCAL_TIME.format(
                      LocalTime.MIDNIGHT.plus(in.readLong(), time.unit())));
          case AvroMeaning.Other other
              when other == AvroMeaning.Other.UUID && schema.getType() == Schema.Type.FIXED -> {
            ByteBuffer bits = ByteBuffer.wrap(bytes(schema));
            yield new Value.Text(new UUID(bits.getLong(), bits.getLong()).toString());
          }
          case AvroMeaning.Other _ -> plain(schema);
        };
    depth--;
    return value;
  }

  private static Value timestamp(long count, AvroMeaning.Timestamp type) {
    if (type.unit() == ChronoUnit.DAYS) {
      return new Value.Text(LocalDate.ofEpochDay(count).toString());
    }
    String text = Instant.EPOCH.plus(count, type.unit()).toString();
    return new Value.Text(type.local() ? text.substring(0, text.length() - 1) : text);
  }

  private Value plain(Schema schema) throws IOException {
    return switch (schema.getType()) {
      case NULL -> Value.Word.NULL;
      case BOOLEAN -> Value.of(in.readBoolean());
      case INT -> Value.Numeric.of(in.readInt());
      case LONG -> Value.Numeric.of(in.readLong());
      case FLOAT -> Value.ofFloatingPoint(Float.toString(in.readFloat()));
      case DOUBLE -> Value.ofFloatingPoint(Double.toString(in.readDouble()));
      case STRING -> new Value.Text(text());
      case BYTES, FIXED -> new Value.Binary(bytes(schema));
      case ENUM -> new Value.Symbol(oneOf(schema.getEnumSymbols()));
      case UNION -> {
        Schema type = oneOf(schema.getTypes());
        Value value = read(type);
        boolean several = schema.getTypes().size() > (schema.isNullable() ? 2 : 1);
        yield several && value != Value.Word.NULL
            ? new Value.Branch(type.getFullName(), value)
            : value;
      }
      case ARRAY -> {
        List<Value> items = new ArrayList<>();
        for (long left = block(); left > 0; left = left > 1 ? left - 1 : block()) {
          items.add(read(schema.getElementType()));
        }
        yield new Value.Items(items);
      }
      case MAP -> {
        List<Value.Member> members = new ArrayList<>();
        for (long left = block(); left > 0; left = left > 1 ? left - 1 : block()) {
          members.add(new Value.Member(text(), read(schema.getValueType())));
        }
        yield new Value.Members(members, false);
      }
      case RECORD -> {
        List<Value.Member> members = new ArrayList<>(schema.getFields().size());
        for (Schema.Field field : schema.getFields()) {
          members.add(new Value.Member(field.name(), read(field.schema())));
        }
        yield new Value.Members(members, true);
      }
    };
  }

  /**
   * Reads the count of an array's or a map's next block. A negative count is followed by the
   * block's size.
   */
  private long block() throws IOException {
    long count = in.readLong();
    if (count < 0) {
      in.readLong();
      count = Math.negateExact(count);
    }
    require(count <= elementsLeft);
    elementsLeft -= count;
    return count;
  }

  private <T> T oneOf(List<T> options) throws IOException {
    int index = in.readInt();
    require(index >= 0 && index < options.size());
    return options.get(index);
  }

  private String text() throws IOException {
    return PlainFormat.utf8(bytes(in.readLong())).orElseThrow(() -> new IOException("not UTF-8"));
  }

  private byte[] bytes(Schema schema) throws IOException {
    return bytes(schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : in.readLong());
  }

  private byte[] bytes(long length) throws IOException {
    require(length >= 0 && length <= size);
    byte[] bytes = new byte[(int) length];
    in.readFixed(bytes);
    return bytes;
  }
}
