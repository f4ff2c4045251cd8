package io.lagdrill.unit;

/** A number of messages or rows. */
public record Count(long value) {}
