package io.lagdrill.drill.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Reads and writes JSON in UTF-8. Numbers keep their spelling, and white space is dropped. */
public final class JsonFormat implements ValueFormat {
  public static final JsonFormat INSTANCE = new JsonFormat();

  /** Names may be data, so they are not interned. Kafka limits a message as a whole. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Value.MAX_DEPTH)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final ValueWriter QUOTE = ValueWriter.utf8("\"");
  private static final ValueWriter COMMA = ValueWriter.utf8(",");

  private JsonFormat() {}

  @Override
  public Value decode(byte[] bytes) {
    return parse(PlainFormat.utf8(bytes).orElseThrow(JsonFormat::notJson));
  }

  /** Reads a text that is exactly one value in strict JSON. */
  public static Value parse(String text) {
    try (JsonParser parser = JSON.createParser(text)) {
      parser.nextToken();
      Value value = read(parser);
      if (parser.nextToken() != null) {
        throw notJson();
      }
      return value;
    } catch (IOException e) {
      // Jackson's message quotes the data.
      throw notJson();
    }
  }

  private static FormatException notJson() {
    return new FormatException("the value is not JSON");
  }

  private static Value read(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        List<Value.Member> members = new ArrayList<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
          parser.nextToken();
          members.add(new Value.Member(name, read(parser)));
        }
        yield new Value.Members(members, false);
      }
      case START_ARRAY -> {
        List<Value> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(read(parser));
        }
        yield new Value.Items(items);
      }
      case VALUE_STRING -> new Value.Text(parser.getText());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Value.Numeric(parser.getText());
      case VALUE_TRUE -> Value.Word.TRUE;
      case VALUE_FALSE -> Value.Word.FALSE;
      case VALUE_NULL -> Value.Word.NULL;
      case null, default -> throw notJson();
    };
  }

  @Override
  public int layoutBytes(byte[] bytes, Value decoded) {
    return Math.max(0, bytes.length - encode(decoded).length);
  }

  @Override
  public ValueWriter compile(Value value) {
    List<ValueWriter> parts = new ArrayList<>();
    add(value, parts);
    return ValueWriter.join(parts);
  }

  private void add(Value value, List<ValueWriter> parts) {
    switch (value) {
      case Value.Word.NULL -> parts.add(ValueWriter.utf8("null"));
      case Value.Word _, Value.Numeric _ ->
          parts.add(ValueWriter.utf8(Objects.requireNonNull(value.asText())));
      case Value.Text _, Value.Symbol _, Value.Binary _ ->
          parts.add(quoted(Objects.requireNonNull(value.asText()), ""));
      case Value.Items(List<Value> items) ->
          addAll("[", items, item -> add(item, parts), "]", parts);
      case Value.Members object ->
          addAll(
              "{",
              object.members(),
              member -> {
                parts.add(quoted(member.name(), ":"));
                add(member.value(), parts);
              },
              "}",
              parts);
      case Value.Branch(String type, Value inner) ->
          add(new Value.Members(List.of(new Value.Member(type, inner)), true), parts);
      case Value.GeneratedChoice choice -> parts.add(ValueWriter.choosing(choice, this::compile));
      case Value.GeneratedNumber _ -> parts.add(Scalars.text(value));
      case Value.GeneratedTime time when time.style() instanceof TimeStyle.Epoch ->
          parts.add(Scalars.text(value));
      case Value.GeneratedTime _, Value.GeneratedText _ ->
          parts.addAll(List.of(QUOTE, Scalars.text(value), QUOTE));
    }
  }

  private static <T> void addAll(
      String open, List<T> elements, Consumer<T> add, String close, List<ValueWriter> parts) {
    parts.add(ValueWriter.utf8(open));
    for (int i = 0; i < elements.size(); i++) {
      if (i > 0) {
        parts.add(COMMA);
      }
      add.accept(elements.get(i));
    }
    parts.add(ValueWriter.utf8(close));
  }

  private static ValueWriter quoted(String text, String after) {
    StringBuilder quoted = new StringBuilder(text.length() + 4).append('"');
    JsonStringEncoder.getInstance().quoteAsString(text, quoted);
    return ValueWriter.utf8(quoted.append('"').append(after).toString());
  }
}
