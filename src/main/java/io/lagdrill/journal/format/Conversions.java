package io.lagdrill.journal.format;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.lagdrill.core.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** Holds the generic conversions that the mappers share. */
final class Conversions {
  private Conversions() {}

  /** Converts each value of a map, and keeps the order of its keys. */
  static <A, B> Map<String, B> mapValues(Map<String, A> map, Function<A, B> convert) {
    Map<String, B> converted = new LinkedHashMap<>();
    map.forEach((key, value) -> converted.put(key, convert.apply(value)));
    return converted;
  }

  /**
   * Converts between a histogram or a set of ranges and the string or array that encodes it. Those
   * two classes keep their encoding private and expose it only through Jackson.
   */
  static <T> T throughJson(Object value, Class<T> type) {
    try {
      return Json.read(Json.write(value), type);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
