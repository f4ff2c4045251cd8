package io.lagdrill.drill.file;

/**
 * A place in a drill file, or a {@code --set} option, which has line 0.
 *
 * @param line from 1
 * @param column from 1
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
