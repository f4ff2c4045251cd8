package io.lagdrill.drill.file;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;

/**
 * Reads the JSON of message templates. A drill without a template is validated without loading
 * Jackson.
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
}
