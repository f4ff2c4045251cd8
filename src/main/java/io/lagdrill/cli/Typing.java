package io.lagdrill.cli;

import io.lagdrill.error.Refusal;
import java.util.function.Function;

/** Options that take a value as the drill file writes it. */
final class Typing {
  private Typing() {}

  static <T> T parse(String option, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException wrong) {
      throw new Refusal(option + ": " + wrong.getMessage(), wrong);
    }
  }
}
