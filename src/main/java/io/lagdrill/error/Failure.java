package io.lagdrill.error;

/** lagdrill could not go on, and can say why in one line. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Failure(String message) {
    super(message);
  }

  public Failure(String what, Throwable cause) {
    super(what + ": " + rootCause(cause), cause);
  }

  /** The innermost cause in one line, which is usually the one that names the trouble. */
  public static String rootCause(Throwable error) {
    Throwable root = error;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String message = root.getMessage();
    return message == null || message.isBlank()
        ? root.getClass().getSimpleName()
        : message.strip().lines().findFirst().orElseThrow();
  }
}
