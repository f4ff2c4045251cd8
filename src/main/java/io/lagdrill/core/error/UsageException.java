package io.lagdrill.core.error;

/** Nothing was started, for a reason that the user can put right. The message is shown as it is. */
public class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UsageException(String message) {
    super(message);
  }

  public UsageException(String message, Throwable cause) {
    super(message, cause);
  }
}
