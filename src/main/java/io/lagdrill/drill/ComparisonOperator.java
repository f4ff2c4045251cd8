package io.lagdrill.drill;

/** How a value is held against a line. */
public enum ComparisonOperator {
  AT_MOST("<="),
  AT_LEAST(">="),
  EQUAL("=="),
  UNEQUAL("!="),
  BELOW("<"),
  ABOVE(">");

  private final String symbol;

  ComparisonOperator(String symbol) {
    this.symbol = symbol;
  }

  public String symbol() {
    return symbol;
  }

  public boolean holds(double value, double line) {
    return switch (this) {
      case AT_MOST -> value <= line;
      case AT_LEAST -> value >= line;
      case EQUAL -> value == line;
      case UNEQUAL -> value != line;
      case BELOW -> value < line;
      case ABOVE -> value > line;
    };
  }
}
