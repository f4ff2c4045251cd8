package io.lagdrill.drill.schema;

import java.time.temporal.ChronoUnit;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** What an Avro schema's logical type says that its values are. */
sealed interface AvroMeaning {
  /** A decimal number, stored in units of its last place. */
  record Decimal(int precision, int scale) implements AvroMeaning {}

  /**
   * A date or a point in time, stored as a count of units since the epoch. A local one has no zone.
   */
  record Timestamp(ChronoUnit unit, boolean local) implements AvroMeaning {}

  /** A time of day, stored as a count of units since midnight. */
  record TimeOfDay(ChronoUnit unit) implements AvroMeaning {}

  /** A logical type that lagdrill does not know counts as its plain type, as Avro prescribes. */
  enum Other implements AvroMeaning {
    UUID,
    PLAIN
  }

  static AvroMeaning of(Schema schema) {
    return switch (schema.getLogicalType()) {
      case null -> Other.PLAIN;
      case LogicalTypes.Decimal decimal -> new Decimal(decimal.getPrecision(), decimal.getScale());
      case LogicalTypes.Uuid _ -> Other.UUID;
      case LogicalTypes.Date _ -> new Timestamp(ChronoUnit.DAYS, true);
      case LogicalTypes.TimeMillis _ -> new TimeOfDay(ChronoUnit.MILLIS);
      case LogicalTypes.TimeMicros _ -> new TimeOfDay(ChronoUnit.MICROS);
      case LogicalTypes.TimestampMillis _ -> new Timestamp(ChronoUnit.MILLIS, false);
      case LogicalTypes.TimestampMicros _ -> new Timestamp(ChronoUnit.MICROS, false);
      case LogicalTypes.TimestampNanos _ -> new Timestamp(ChronoUnit.NANOS, false);
      case LogicalTypes.LocalTimestampMillis _ -> new Timestamp(ChronoUnit.MILLIS, true);
      case LogicalTypes.LocalTimestampMicros _ -> new Timestamp(ChronoUnit.MICROS, true);
      case LogicalTypes.LocalTimestampNanos _ -> new Timestamp(ChronoUnit.NANOS, true);
      default -> Other.PLAIN;
    };
  }
}
