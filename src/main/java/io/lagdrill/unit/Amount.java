package io.lagdrill.unit;

/** A number given outright, or as a share of a whole that is known later. */
public record Amount(double value, boolean share) {
  public double of(double whole) {
    return share ? value * whole : value;
  }
}
