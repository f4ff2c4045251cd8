package io.lagdrill.unit;

/** A size. As in Kafka's tools, a KB is 1024 bytes. */
public record Bytes(long value) {
  public static final long KB = 1024;
  public static final long MB = 1024 * KB;
  public static final long GB = 1024 * MB;
}
