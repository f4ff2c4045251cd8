package io.lagdrill.drill;

/** The operator that compares a value with a threshold. */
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

  public boolean holds(double value, double threshold) {
    return switch (this) {
      case AT_MOST -> value <= threshold;
      case AT_LEAST -> value >= threshold;
      case EQUAL -> value == threshold;
      case UNEQUAL -> value != threshold;
      case BELOW -> value < threshold;
      case ABOVE -> value > threshold;
    };
  }
}
