package io.lagdrill.drill.value;

import java.util.function.Supplier;

/**
 * Says that a value does not fit its schema, or that bytes cannot be decoded. It may happen for
 * every message of a topic, so it has no stack trace. Its reason never quotes data from the bytes.
 */
public final class FormatException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String field;
  private final String reason;

  public FormatException(String reason) {
    this("", reason);
  }

  private FormatException(String field, String reason) {
    super(field.isEmpty() ? reason : "field " + field + ": " + reason, null, false, false);
    this.field = field;
    this.reason = reason;
  }

  /** Says that a value is not of the type that its place takes. */
  public static FormatException misfit(String type, Value value) {
    return new FormatException("it takes " + type + ", not " + value.describe());
  }

  /** Runs a step for one field, and adds the field's name to the path of any failure. */
  public static <T> T inField(String name, Supplier<T> step) {
    try {
      return step.get();
    } catch (FormatException e) {
      throw e.inField(name);
    }
  }

  /** Returns the same failure, one field further down. */
  public FormatException inField(String name) {
    return new FormatException(field.isEmpty() ? name : name + "." + field, reason);
  }

  /** Returns whether the fault lies in a field of the value, and not in the value's own type. */
  public boolean isInField() {
    return !field.isEmpty();
  }

  /** Returns the cause without the field's path, whose names may be data. */
  public String reason() {
    return reason;
  }
}
