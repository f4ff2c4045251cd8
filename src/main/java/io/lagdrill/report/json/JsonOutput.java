package io.lagdrill.report.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * Writes records as the JSON of the reports. Keys are in snake case and in the order of the record.
 * An unknown value is null, and a number is rounded to the digits that mean something.
 */
public final class JsonOutput {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .addModule(
              new SimpleModule()
                  .addSerializer(Double.class, new Rounded<>(number -> number))
                  .addSerializer(double.class, new Rounded<>(number -> number))
                  .addSerializer(
                      OptionalDouble.class, new Rounded<>(number -> number.orElse(Double.NaN))))
          .build();

  private JsonOutput() {}

  public static String indented(Object value) {
    return write(MAPPER.writerWithDefaultPrettyPrinter(), value);
  }

  public static String compact(Object value) {
    return write(MAPPER.writer(), value);
  }

  /** Builds a JSON object that has a value for each name, in the order of the names. */
  public static <T> Map<String, T> byName(Collection<String> names, Function<String, T> value) {
    Map<String, T> object = new LinkedHashMap<>();
    names.forEach(name -> object.put(name, value.apply(name)));
    return object;
  }

  private static String write(ObjectWriter writer, Object value) {
    try {
      return writer.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Rounded<T> extends JsonSerializer<T> {
    private final ToDoubleFunction<T> unbox;

    Rounded(ToDoubleFunction<T> unbox) {
      this.unbox = unbox;
    }

    @Override
    public void serialize(T boxed, JsonGenerator json, SerializerProvider provider)
        throws IOException {
      double value = unbox.applyAsDouble(boxed);
      if (Double.isFinite(value)) {
        int decimals = Math.abs(value) >= 10_000 ? 0 : Math.abs(value) >= 1 ? 3 : 6;
        json.writeNumber(
            BigDecimal.valueOf(value)
                .setScale(decimals, RoundingMode.HALF_UP)
                .stripTrailingZeros());
      } else {
        json.writeNull();
      }
    }
  }
}
