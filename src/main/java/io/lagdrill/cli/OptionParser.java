package io.lagdrill.cli;

import io.lagdrill.core.error.UsageException;
import java.util.function.Function;

/** Options that take a value as the drill file writes it. */
final class OptionParser {
  private OptionParser() {}

  static <T> T parse(String option, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException wrong) {
      throw new UsageException(option + ": " + wrong.getMessage(), wrong);
    }
  }
}
