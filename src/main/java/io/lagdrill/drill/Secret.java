package io.lagdrill.drill;

/** A value that is never printed or recorded. */
public record Secret(String reveal) {
  @Override
  public String toString() {
    return SecretRedactor.HIDDEN;
  }
}
