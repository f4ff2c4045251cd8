package io.lagdrill.drill;

import io.lagdrill.core.unit.Dimension;

/**
 * The right-hand side of a guard or an expectation.
 *
 * @param limit the limit in base units; a percentage of a declared capacity is already converted
 */
public record Threshold(ComparisonOperator comparison, double limit, Dimension dimension) {
  public boolean holds(double value) {
    return comparison.holds(value, limit);
  }
}
