package io.lagdrill.drill.value;

import java.util.Base64;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A message's value, or a part of it, in the JSON form that all formats share. A decoded value has
 * only constants. One that is to be sent many times also has {@link Generated} leaves.
 */
public sealed interface Value {
  /** No value may be nested deeper than this, so none can overflow the stack. */
  int MAX_DEPTH = 200;

  /** The three words of JSON. */
  enum Word implements Value {
    NULL,
    TRUE,
    FALSE
  }

  /** A string. */
  record Text(String text) implements Value {}

  /** A number, spelled as in JSON. */
  record Numeric(String text) implements Value {
    public static Numeric of(long number) {
      return new Numeric(Long.toString(number));
    }
  }

  /** A string that is part of the schema and not data, such as an enum's symbol. */
  record Symbol(String text) implements Value {}

  /** Bytes, which are Base64 in JSON. */
  @SuppressWarnings("ArrayRecordComponent") // They are compared by their Base64 text.
  record Binary(byte[] bytes) implements Value {}

  /** An array. */
  record Items(List<Value> items) implements Value {}

  /** One name of an object, with its value. */
  record Member(String name, Value value) {}

  /**
   * An object, a record or a map.
   *
   * @param declared whether a schema declares the names, so that they are known not to be data
   */
  record Members(List<Member> members, boolean declared) implements Value {
    /** Returns the value of the last member with a name. */
    public @Nullable Value get(String name) {
      for (int i = members.size() - 1; i >= 0; i--) {
        if (members.get(i).name.equals(name)) {
          return members.get(i).value;
        }
      }
      return null;
    }
  }

  /**
   * A value of an Avro union that has several types besides null. A field's path leaves the type
   * out.
   */
  record Branch(String type, Value value) implements Value {}

  /** A leaf that is worked out anew for each message. */
  sealed interface Generated extends Value {}

  /**
   * A generated number.
   *
   * @param units gives the number in units of its last decimal place, from {@code min} to {@code
   *     max}
   * @param narrower takes the place of this number in a field that is too small for it
   */
  record GeneratedNumber(
      ToLongFunction<MessageState> units,
      int decimals,
      long min,
      long max,
      @Nullable GeneratedNumber narrower)
      implements Generated {
    public static GeneratedNumber whole(ToLongFunction<MessageState> number, long min, long max) {
      return new GeneratedNumber(number, 0, min, max, null);
    }
  }

  /** A generated text in UTF-8. In a JSON value, it must need no escapes. */
  record GeneratedText(ValueWriter writer, boolean uuid) implements Generated {}

  /** The send time plus an offset. */
  record GeneratedTime(long offsetMicros, TimeStyle style) implements Generated {
    public long micros(MessageState message) {
      return message.dueMillis * 1000 + offsetMicros;
    }
  }

  /** A choice among values. {@code index} picks one for each message. */
  record GeneratedChoice(List<Value> options, ToIntFunction<MessageState> index)
      implements Generated {}

  static Value of(boolean flag) {
    return flag ? Word.TRUE : Word.FALSE;
  }

  /** Returns a floating-point number, given as Java prints it. JSON has no number for NaN. */
  static Value ofFloatingPoint(String text) {
    return Character.isDigit(text.charAt(text.length() - 1)) ? new Numeric(text) : new Symbol(text);
  }

  /**
   * Returns a constant leaf as text, without quotes. It is null for JSON's null and for anything
   * else.
   */
  default @Nullable String asText() {
    return switch (this) {
      case Text(String text) -> text;
      case Numeric(String text) -> text;
      case Symbol(String text) -> text;
      case Binary(byte[] bytes) -> Base64.getEncoder().encodeToString(bytes);
      case Word.TRUE -> "true";
      case Word.FALSE -> "false";
      default -> null;
    };
  }

  /** Returns the value at a path of names and array indexes, or null if there is none. */
  default @Nullable Value at(List<String> path) {
    if (this instanceof Branch branch) {
      return branch.value.at(path);
    }
    if (path.isEmpty()) {
      return this;
    }
    String step = path.getFirst();
    Value child =
        switch (this) {
          case Members object -> object.get(step);
          case Items(List<Value> items)
              when step.matches("\\d{1,9}") && Integer.parseInt(step) < items.size() ->
              items.get(Integer.parseInt(step));
          default -> null;
        };
    return child == null ? null : child.at(path.subList(1, path.size()));
  }

  /** Names the kind of the value for an error message, and never shows the value. */
  default String describe() {
    return switch (this) {
      case Word.NULL -> "null";
      case Word.TRUE, Word.FALSE -> "true or false";
      case Text _, Symbol _, GeneratedText _ -> "this text";
      case Numeric _, GeneratedNumber _ -> "this number";
      case Binary _ -> "bytes";
      case Items _ -> "an array";
      case Members _, Branch _ -> "an object";
      case GeneratedTime _ -> "a time";
      case GeneratedChoice _ -> "a choice";
    };
  }
}
