package io.lagdrill.error;

/** Nothing was started, for a reason that the user can put right. The message is shown as it is. */
public class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Refusal(String message) {
    super(message);
  }

  public Refusal(String message, Throwable cause) {
    super(message, cause);
  }
}
