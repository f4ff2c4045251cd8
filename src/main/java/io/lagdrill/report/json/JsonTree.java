package io.lagdrill.report.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An object for JSON or a template, in which keys keep their order and an unknown stays null. */
public final class JsonTree {
  private static final JsonMapper MAPPER =
      JsonMapper.builder().enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN).build();

  private JsonTree() {}

  /** From keys and values in turn. */
  public static Map<String, @Nullable Object> of(@Nullable Object... pairs) {
    Map<String, @Nullable Object> tree = new LinkedHashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      tree.put(String.valueOf(pairs[i]), plain(pairs[i + 1]));
    }
    return tree;
  }

  public static <T> Map<String, T> byName(Collection<String> names, Function<String, T> value) {
    Map<String, T> tree = new LinkedHashMap<>();
    names.forEach(name -> tree.put(name, value.apply(name)));
    return tree;
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Optional<?> optional) {
      return plain(optional.orElse(null));
    }
    if (value instanceof OptionalDouble optional) {
      return number(optional.orElse(Double.NaN));
    }
    return value instanceof Double number ? number(number) : value;
  }

  /** Without the digits that only noise fills. */
  public static @Nullable BigDecimal number(double value) {
    return Double.isFinite(value)
        ? BigDecimal.valueOf(value)
            .setScale(
                Math.abs(value) >= 10_000 ? 0 : Math.abs(value) >= 1 ? 3 : 6, RoundingMode.HALF_UP)
            .stripTrailingZeros()
        : null;
  }

  public static String json(Object tree, boolean indented) {
    try {
      return (indented ? MAPPER.writerWithDefaultPrettyPrinter() : MAPPER.writer())
          .writeValueAsString(tree);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
