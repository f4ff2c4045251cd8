package io.lagdrill.infra.postgres;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;

/**
 * The columns of a group's built-in table, in order. The sinks, the audit's scan and the size
 * estimate derive their column lists, offsets and sizes from this declaration. A test checks that
 * the scripts in {@code sql/} agree with it.
 */
enum SinkColumn {
  SEQUENCE(Type.BIGINT),
  KAFKA_OFFSET(Type.BIGINT),
  ORDINAL(Type.BIGINT),
  PRODUCER(Type.INTEGER),
  CHECKSUM(Type.INTEGER),
  TOPIC(Type.SMALLINT),
  PARTITION(Type.SMALLINT),
  VALUE(Type.BYTEA);

  static final List<SinkColumn> ALL = List.of(values());

  /** A Postgres type. */
  enum Type {
    SMALLINT(Short.BYTES),
    INTEGER(Integer.BYTES),
    BIGINT(Long.BYTES),
    BYTEA(0);

    /** The size of a value in a tuple and in COPY's binary format. It is 0 if the size varies. */
    final int fixedBytes;

    Type(int fixedBytes) {
      this.fixedBytes = fixedBytes;
    }
  }

  private final Type type;

  SinkColumn(Type type) {
    this.type = type;
  }

  Type type() {
    return type;
  }

  String sqlName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the column's position from 1, which is its parameter index in an INSERT. */
  @SuppressWarnings("EnumOrdinal") // the constants are in the table's order
  int position() {
    return ordinal() + 1;
  }

  /** Returns the column list of an INSERT or a COPY. */
  static String names() {
    return ALL.stream().map(SinkColumn::sqlName).collect(joining(", "));
  }

  static String placeholders() {
    return ALL.stream().map(column -> "?").collect(joining(", "));
  }

  /** Returns the size of all columns but the value. Their order leaves no padding between them. */
  static int fixedBytes() {
    return ALL.stream().mapToInt(column -> column.type.fixedBytes).sum();
  }
}
