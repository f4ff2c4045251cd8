package io.lagdrill.infra.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * Locates the fields of a row in COPY's binary format. A row is a count of fields, followed by each
 * field's length and bytes.
 *
 * @param fields the type of each field; only the last may vary in size or be null
 */
record CopyFormat(List<SinkColumn.Type> fields) {
  /** The stream starts with a signature, no flags and no extensions. */
  static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  static final byte[] TRAILER = {-1, -1};

  /** The size of the length that comes before each field. */
  static final int LENGTH_BYTES = Integer.BYTES;

  /** Returns where in a row the bytes of a field start. Positions count from 1. */
  int offsetOf(int position) {
    int earlierFields =
        fields.stream().limit(position - 1L).mapToInt(type -> type.fixedBytes).sum();
    return Short.BYTES + position * LENGTH_BYTES + earlierFields;
  }

  /** Returns a row up to its last field's bytes, with the count and the fixed lengths filled in. */
  byte[] newRowPrefix() {
    ByteBuffer prefix = ByteBuffer.allocate(offsetOf(fields.size()));
    prefix.putShort((short) fields.size());
    for (SinkColumn.Type type : fields) {
      prefix.putInt(type.fixedBytes).position(prefix.position() + type.fixedBytes);
    }
    return prefix.array();
  }
}
