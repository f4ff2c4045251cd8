package io.lagdrill.workflow.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A JSON value, with the position of each name, string and number in its text. */
record JsonDocument(String text, List<Token> tokens) {
  private static final JsonFactory JSON = new JsonFactory();

  /** The field that a token belongs to. Arrays are passed through, and the root has no name. */
  static final class Field {
    final @Nullable Field parent;
    final String name;
    final Map<String, Field> children = new HashMap<>();

    /** These count how often the field was present, and how often it held an object. */
    int present;

    int objects;

    Field(@Nullable Field parent, String name) {
      this.parent = parent;
      this.name = name;
    }

    private Field child(String childName) {
      return children.computeIfAbsent(childName, first -> new Field(this, first));
    }

    String path() {
      return parent == null || parent.parent == null ? name : parent.path() + "." + name;
    }
  }

  /** A name, string or number. The range leaves out a string's quotes. */
  record Token(int from, int to, Field field, boolean isName) {}

  /**
   * Parses bytes, or returns empty unless they are one JSON value in UTF-8. The value's fields are
   * counted under the root.
   */
  static Optional<JsonDocument> parse(byte[] value, Field root) {
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(value)).toString();
      // A dry run comes first, so that invalid JSON adds nothing to the counts.
      tokens(text, new Field(null, ""));
      return Optional.of(new JsonDocument(text, tokens(text, root)));
    } catch (IOException notJson) {
      return Optional.empty();
    }
  }

  private static List<Token> tokens(String text, Field root) throws IOException {
    List<Token> tokens = new ArrayList<>();
    Deque<Field> enclosing = new ArrayDeque<>();
    Field field = root;
    int at = 0;
    try (JsonParser parser = JSON.createParser(text)) {
      do {
        JsonToken token = parser.nextToken();
        if (token == null) {
          throw new EOFException();
        } else if (token.isStructStart()) {
          enclosing.push(field);
          field.objects += token == JsonToken.START_OBJECT ? 1 : 0;
        } else if (token.isStructEnd()) {
          field = enclosing.pop();
        } else if (token == JsonToken.FIELD_NAME || token == JsonToken.VALUE_STRING) {
          parser.finishToken();
          if (token == JsonToken.FIELD_NAME) {
            field = enclosing.getFirst().child(parser.currentName());
            field.present++;
          }
          int from = text.indexOf('"', at) + 1;
          at = from;
          while (text.charAt(at) != '"') {
            at += text.charAt(at) == '\\' ? 2 : 1;
          }
          tokens.add(new Token(from, at++, field, token == JsonToken.FIELD_NAME));
        } else if (token.isNumeric()) {
          int from = text.indexOf(parser.getText(), at);
          at = from + parser.getTextLength();
          tokens.add(new Token(from, at, field, false));
        }
      } while (!enclosing.isEmpty());
      if (parser.nextToken() != null) {
        throw new IOException("more than one value");
      }
    }
    return tokens;
  }

  String textOf(Token token) {
    return text.substring(token.from, token.to);
  }
}
