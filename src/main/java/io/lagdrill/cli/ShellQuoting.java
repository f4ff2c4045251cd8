package io.lagdrill.cli;

/** Quotes the words of a command that lagdrill prints, so that it can be pasted into a shell. */
final class ShellQuoting {
  private ShellQuoting() {}

  static String quote(String word) {
    return word.matches("[\\p{L}\\p{N}_./+:@-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
