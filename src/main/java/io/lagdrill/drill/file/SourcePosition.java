package io.lagdrill.drill.file;

/**
 * A position in a drill file, with lines and columns counted from 1. A {@code --set} option has
 * line 0.
 *
 * @param source the name of the file or the option
 */
record SourcePosition(String source, int line, int column) {
  static final SourcePosition NOWHERE = new SourcePosition("drill", 0, 0);

  boolean inFile() {
    return line > 0;
  }

  @Override
  public String toString() {
    return inFile() ? source + ":" + line + ":" + column : source;
  }
}
