package io.lagdrill.drill.schema;

import io.lagdrill.drill.value.FieldType;
import io.lagdrill.drill.value.ValueFormat;
import java.nio.ByteBuffer;

/** The bare encoding of the values of one type of a schema. */
public sealed interface SchemaFormat extends ValueFormat permits AvroFormat, ProtobufFormat {
  /** Returns the schema as a registry takes it. */
  SchemaSource source();

  /** Returns the full name of the values' type. */
  String typeName();

  @Override
  FieldType type();

  /** Returns what the wire format has between the schema's id and the value. */
  byte[] wireIndex();

  /** Reads that part of the wire format, and returns the format of the type that it names. */
  SchemaFormat readWireIndex(ByteBuffer bytes);
}
