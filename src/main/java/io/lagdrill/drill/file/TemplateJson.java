package io.lagdrill.drill.file;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.drill.Template;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Reads the JSON of message templates. No other class of this package uses Jackson, so a drill
 * without a template is validated without loading it.
 */
final class TemplateJson {
  private static final int MAX_DEPTH = 100;

  /** The size of a template is limited as a whole, so its names and numbers need no limits. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_DEPTH)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private TemplateJson() {}

  /** Returns whether a text is exactly one value in strict JSON. */
  static boolean isValid(String text) {
    try (JsonParser parser = JSON.createParser(text)) {
      if (parser.nextToken() == null) {
        return false;
      }
      parser.skipChildren();
      return parser.nextToken() == null;
    } catch (IOException notJson) {
      return false;
    }
  }

  /** Returns whether a word is a JSON number, {@code true}, {@code false} or {@code null}. */
  static boolean isLiteral(String word) {
    return !word.startsWith("[")
        && !word.startsWith("{")
        && !word.startsWith("\"")
        && isValid(word);
  }

  /** Returns the dotted path of every field and array element of a template's messages. */
  static Set<String> fieldPaths(Template template) {
    StringBuilder json = new StringBuilder();
    for (Template.Part part : template.parts()) {
      json.append(part instanceof Template.Literal literal ? literal.json() : "0");
    }
    try {
      Set<String> paths = new HashSet<>();
      addPaths(new ObjectMapper().readTree(json.toString()), "", paths);
      return paths;
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("the fields of a template cannot be read", e);
    }
  }

  private static void addPaths(JsonNode node, String prefix, Set<String> paths) {
    Map<String, JsonNode> children = new HashMap<>();
    node.forEachEntry(children::put);
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      children.put(Integer.toString(i), node.get(i));
    }
    children.forEach((name, child) -> {
      paths.add(prefix + name);
      addPaths(child, prefix + name + ".", paths);
    });
  }
}
