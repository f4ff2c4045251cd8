package io.lagdrill.runtime.source;

import io.lagdrill.drill.KeyEncoding;
import io.lagdrill.drill.message.Stamp;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.schema.FramedFormat;
import io.lagdrill.drill.schema.SchemaFormat;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.PlainFormat;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueFormat;
import io.lagdrill.infra.registry.SchemaRegistry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the records of one of the team's topics. It tells their formats from the topic's latest
 * messages. One thread may use an instance.
 */
public final class SourceDecoder {
  /** Keys count as being in a format if this share of them is. */
  private static final double MIN_KEY_SHARE = 0.9;

  /** How one part of the records is read, and the format in which its copies are written. */
  private record Codec(Function<byte[], Value> decode, ValueFormat format, boolean registered) {
    static Codec of(ValueFormat format) {
      return new Codec(format::decode, format, false);
    }
  }

  private final Codec keys;
  private final Codec values;

  /**
   * Finds the formats.
   *
   * @param schema the values' schema, if the user gives one
   * @throws UsageException if the registry is needed, and is away or refuses
   */
  SourceDecoder(
      List<ConsumerRecord<byte[], byte[]>> records,
      @Nullable SchemaRegistry registry,
      @Nullable SchemaFormat schema) {
    values = valueCodec(records.stream().map(ConsumerRecord::value).toList(), registry, schema);
    keys =
        keyCodec(
            records.stream().map(ConsumerRecord::key).filter(Objects::nonNull).toList(), registry);
  }

  private static Codec valueCodec(
      List<byte[]> values, @Nullable SchemaRegistry registry, @Nullable SchemaFormat schema) {
    boolean framed =
        2 * values.stream().filter(value -> FramedFormat.schemaIdOf(value).isPresent()).count()
            > values.size();
    // The bare encoding of Avro may start with a zero too.
    if (schema != null && (!framed || registry == null || decodes(values, Codec.of(schema)))) {
      return Codec.of(schema);
    }
    if (framed && registry != null) {
      Codec codec = framed(values, registry);
      return schema == null ? codec : new Codec(codec.decode, schema, true);
    }
    return framed
        ? new Codec(
            _ -> {
              throw new FormatException(
                  "the values start like those of a schema registry, and none is given");
            },
            JsonFormat.INSTANCE,
            false)
        : Codec.of(JsonFormat.INSTANCE);
  }

  /**
   * Copies are written in the newest schema of the commonest type. A message of another type is not
   * copied.
   */
  private static Codec framed(List<byte[]> all, SchemaRegistry registry) {
    RegistryDecoder decoder = new RegistryDecoder(registry);
    Map<String, List<RegistryDecoder.Unframed>> byType = new HashMap<>();
    for (byte[] bytes : all) {
      try {
        RegistryDecoder.Unframed one = decoder.unframe(bytes);
        byType.computeIfAbsent(typeOf(one.format()), _ -> new ArrayList<>()).add(one);
      } catch (FormatException unknown) {
        // Decoding reports it, if it is common.
      }
    }
    ValueFormat target =
        byType.values().stream()
            .max(Comparator.comparingInt(List::size))
            .map(common ->
                Collections.max(common, Comparator.comparingInt(RegistryDecoder.Unframed::schemaId))
                    .format())
            .orElse(JsonFormat.INSTANCE);
    return new Codec(
        bytes -> {
          RegistryDecoder.Unframed one = decoder.unframe(bytes);
          if (!typeOf(one.format()).equals(typeOf(target))) {
            throw new FormatException(
                "the value is of the type "
                    + typeOf(one.format())
                    + ", and a topic takes only its commonest, "
                    + typeOf(target));
          }
          return one.format().decode(one.bytes());
        },
        target,
        true);
  }

  private static String typeOf(ValueFormat format) {
    return format instanceof SchemaFormat schema ? schema.typeName() : "JSON";
  }

  private static Codec keyCodec(List<byte[]> keys, @Nullable SchemaRegistry registry) {
    if (keys.isEmpty() || !keys.stream().allMatch(key -> key.length > 0)) {
      return Codec.of(PlainFormat.TEXT);
    }
    Stream<Supplier<@Nullable Codec>> candidates =
        Stream.of(
            () ->
                registry != null && FramedFormat.schemaIdOf(keys.getFirst()).orElse(0) > 0
                    ? framed(keys, registry)
                    : null,
            () -> keys.getFirst()[0] == '{' ? Codec.of(JsonFormat.INSTANCE) : null,
            () ->
                keys.stream().anyMatch(key -> PlainFormat.TEXT.decode(key) instanceof Value.Binary)
                    ? Codec.of(
                        new PlainFormat(
                            keys.getFirst().length == Integer.BYTES
                                ? KeyEncoding.INT32
                                : KeyEncoding.INT64))
                    : null);
    return candidates
        .map(Supplier::get)
        .filter(Objects::nonNull)
        .filter(codec -> decodes(keys, codec))
        .findFirst()
        .orElse(Codec.of(PlainFormat.TEXT));
  }

  private static boolean decodes(List<byte[]> all, Codec codec) {
    int decoded = 0;
    for (byte[] bytes : all) {
      try {
        Value _ = codec.decode.apply(bytes);
        decoded++;
      } catch (FormatException misfit) {
        // It only lowers the share.
      }
    }
    return decoded >= MIN_KEY_SHARE * all.size();
  }

  /**
   * Returns whether each value names its schema, so that one which decodes has not done so by
   * chance.
   */
  boolean hasRegisteredValues() {
    return values.registered;
  }

  /** Returns the formats in which copies are written, without a registry's frame. */
  public TopicFormats formats() {
    return new TopicFormats(keys.format, values.format);
  }

  /**
   * Decodes a record that has a value. The stamp of an earlier drill is dropped.
   *
   * @throws FormatException if its key or its value is not in the topic's format
   */
  public DecodedMessage decode(ConsumerRecord<byte[], byte[]> record) {
    List<Value.Member> headers = new ArrayList<>();
    for (org.apache.kafka.common.header.Header header : record.headers()) {
      if (!header.key().equals(Stamp.KEY)) {
        headers.add(
            new Value.Member(
                header.key(),
                header.value() == null
                    ? Value.Word.NULL
                    : PlainFormat.TEXT.decode(header.value())));
      }
    }
    Value value = values.decode.apply(record.value());
    return new DecodedMessage(
        record.key() == null ? Value.Word.NULL : keys.decode.apply(record.key()),
        new Value.Members(headers, false),
        value,
        values.format.layoutBytes(record.value(), value),
        record.timestamp() < 0 ? null : record.timestamp() * 1000);
  }
}
