/** Reads Avro and Protobuf schemas, and encodes and decodes their values. */
@NullMarked
package io.lagdrill.drill.schema;

import org.jspecify.annotations.NullMarked;
