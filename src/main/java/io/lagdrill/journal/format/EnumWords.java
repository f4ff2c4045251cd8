package io.lagdrill.journal.format;

import static java.util.stream.Collectors.toMap;

import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;

/**
 * Maps the constants of an enum to the words that are stored for them, and back. The words come
 * from an exhaustive switch, so a renamed constant keeps its word and a new one does not compile
 * without one.
 */
final class EnumWords<E extends Enum<E>> {
  private final String description;
  private final Function<E, String> wordOf;
  private final Map<String, E> constants;

  EnumWords(String description, E[] values, Function<E, String> wordOf) {
    this.description = description;
    this.wordOf = wordOf;
    this.constants = Arrays.stream(values).collect(toMap(wordOf, value -> value));
  }

  String word(E constant) {
    return wordOf.apply(constant);
  }

  E constant(String word) {
    E constant = constants.get(word);
    if (constant == null) {
      throw new IllegalArgumentException("\"%s\" is not a known %s".formatted(word, description));
    }
    return constant;
  }
}
