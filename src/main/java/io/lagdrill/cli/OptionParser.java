package io.lagdrill.cli;

import io.lagdrill.core.error.UsageException;
import java.util.function.Function;

/**
 * Parses the value of an option that is written as in a drill file, and names the option if it is
 * wrong.
 */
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
