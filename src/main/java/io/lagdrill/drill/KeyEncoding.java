package io.lagdrill.drill;

/**
 * How a key without a schema becomes bytes. The integers are big-endian, as Kafka's own serializers
 * write them.
 */
public enum KeyEncoding {
  TEXT,
  INT32,
  INT64
}
