package io.lagdrill.drill.schema;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The full names of the types that an Avro schema's text defines and uses, in the order of the
 * text.
 */
record AvroNames(List<String> defined, List<String> used) {
  private static final Set<String> BUILT_IN =
      Set.of(
          "null", "boolean", "int", "long", "float", "double", "bytes", "string", "record", "error",
          "enum", "array", "map", "fixed");

  private static final ObjectMapper JSON =
      new ObjectMapper().enable(JsonParser.Feature.ALLOW_COMMENTS);

  /** A text that is not JSON has no names. Avro's parser says what is wrong with it. */
  static AvroNames of(String text) {
    AvroNames names = new AvroNames(new ArrayList<>(), new ArrayList<>());
    try {
      names.add(JSON.readTree(text), "");
    } catch (JsonProcessingException notJson) {
      return names;
    }
    return names;
  }

  List<String> undefined() {
    return used.stream().filter(name -> !defined.contains(name)).distinct().toList();
  }

  private void add(JsonNode type, String enclosingNamespace) {
    if (type.isTextual() && !BUILT_IN.contains(type.asText())) {
      used.add(fullName(type.asText(), enclosingNamespace));
    } else if (type.isArray()) {
      type.forEach(branch -> add(branch, enclosingNamespace));
    } else if (type.isObject()) {
      String namespace = enclosingNamespace;
      if (type.has("name")) {
        String name =
            fullName(type.get("name").asText(), type.path("namespace").asText(enclosingNamespace));
        defined.add(name);
        namespace = name.substring(0, Math.max(0, name.lastIndexOf('.')));
      }
      for (String key : List.of("type", "items", "values")) {
        add(type.path(key), namespace);
      }
      for (JsonNode field : type.path("fields")) {
        add(field.path("type"), namespace);
      }
    }
  }

  private static String fullName(String name, String namespace) {
    return name.contains(".") || namespace.isEmpty() ? name : namespace + "." + name;
  }
}
