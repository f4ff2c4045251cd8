package io.lagdrill.unit;

/** A fraction, where 1 is 100%. */
public record Share(double value) {}
