package io.lagdrill.core;

import java.util.LinkedHashMap;
import java.util.Map;

/** Builds maps for JSON and YAML documents, whose keys should stay in the order given. */
public final class OrderedMaps {
  private OrderedMaps() {}

  /** Returns a mutable map of the arguments, which are string keys and their values in turn. */
  public static Map<String, Object> object(Object... keysAndValues) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      object.put((String) keysAndValues[i], keysAndValues[i + 1]);
    }
    return object;
  }
}
