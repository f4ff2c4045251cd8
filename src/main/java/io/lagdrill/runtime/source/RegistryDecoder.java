package io.lagdrill.runtime.source;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.schema.FramedFormat;
import io.lagdrill.drill.schema.SchemaFormat;
import io.lagdrill.drill.schema.SchemaSource;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.ValueFormat;
import io.lagdrill.infra.registry.SchemaRegistry;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decodes bytes in the registry's wire format, each with the schema that wrote them. It asks the
 * registry about a limited number of ids, so foreign bytes cannot flood it.
 */
final class RegistryDecoder {
  private static final int MAX_SCHEMAS = 1000;
  private static final int MAX_UNKNOWN_IDS = 50;
  private static final long RETRY_NANOS = 10_000_000_000L;

  private final SchemaRegistry registry;
  private final Map<Integer, ValueFormat> formats = new HashMap<>();
  private final Map<Integer, FormatException> unusable = new HashMap<>();
  private @Nullable UsageException outage;
  private long outageNanos;

  /** Bytes without their frame, with the format that they are in. */
  @SuppressWarnings("ArrayRecordComponent") // They are never compared.
  record Unframed(int schemaId, ValueFormat format, byte[] bytes) {}

  RegistryDecoder(SchemaRegistry registry) {
    this.registry = registry;
  }

  /**
   * Finds the format of some bytes.
   *
   * @throws FormatException if they name no schema that can be used
   * @throws UsageException if the registry is away or refuses
   */
  Unframed unframe(byte[] bytes) {
    int id =
        FramedFormat.schemaIdOf(bytes)
            .orElseThrow(() -> new FormatException("the value does not start with a schema's id"));
    ValueFormat format = formatOf(id);
    ByteBuffer rest = ByteBuffer.wrap(bytes).position(FramedFormat.ID_BYTES);
    format = format instanceof SchemaFormat schema ? schema.readWireIndex(rest) : format;
    return new Unframed(id, format, Arrays.copyOfRange(bytes, rest.position(), bytes.length));
  }

  private ValueFormat formatOf(int id) {
    ValueFormat known = formats.get(id);
    if (known != null) {
      return known;
    }
    if (unusable.containsKey(id)
        || unusable.size() >= MAX_UNKNOWN_IDS
        || formats.size() >= MAX_SCHEMAS) {
      throw unusable.getOrDefault(id, new FormatException("the values name too many schemas"));
    }
    if (outage != null && System.nanoTime() - outageNanos < RETRY_NANOS) {
      throw outage;
    }
    try {
      SchemaSource source =
          registry
              .byId(id)
              .orElseThrow(
                  () -> new FormatException("the registry does not have the value's schema"))
              .source();
      ValueFormat format =
          source == null
              ? JsonFormat.INSTANCE
              : source.parse(source.language() == SchemaSource.Language.AVRO ? null : "");
      formats.put(id, format);
      return format;
    } catch (FormatException e) {
      unusable.put(id, e);
      throw e;
    } catch (UsageException e) {
      outage = e;
      outageNanos = System.nanoTime();
      throw e;
    }
  }
}
