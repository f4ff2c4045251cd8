package io.lagdrill.core.error;

import java.util.Optional;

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

  /** Refuses with the objection as the message, if there is one. */
  public static void throwIfPresent(Optional<String> objection) {
    if (objection.isPresent()) {
      throw new UsageException(objection.get());
    }
  }
}
