package io.lagdrill.core;

/** Quotes the words of a command that lagdrill prints, so that it can be pasted into a shell. */
public final class ShellQuoting {
  private ShellQuoting() {}

  /** Quotes a word only if a shell would otherwise change it. */
  public static String quote(String word) {
    return word.matches("[\\p{L}\\p{N}_./+:@-]+") ? word : alwaysQuote(word);
  }

  public static String alwaysQuote(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
