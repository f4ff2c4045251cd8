package io.lagdrill.core.error;

/**
 * Reports a mistake that the user can fix, found before anything was started. The message is shown
 * as it is.
 */
public class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UsageException(String message) {
    super(message);
  }

  public UsageException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Throws one. As a method reference, this turns an optional objection into a refusal. */
  public static void raise(String message) {
    throw new UsageException(message);
  }
}
