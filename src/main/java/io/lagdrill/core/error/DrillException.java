package io.lagdrill.core.error;

/** Reports, in one line, a failure that stops lagdrill after it has started work. */
public final class DrillException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DrillException(String message) {
    super(message);
  }

  public DrillException(String what, Throwable cause) {
    super(what + ": " + rootCause(cause), cause);
  }

  /** Describes why one of lagdrill's threads died, with advice if the cause is a known one. */
  public static String explain(String what, Throwable error) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof OutOfMemoryError) {
        return "out of memory with a heap of "
            + (Runtime.getRuntime().maxMemory() >> 20)
            + "MB; give it more with LAGDRILL_JAVA_OPTS=-Xmx…, or fetch less at a time";
      }
    }
    return what + ": " + (error instanceof DrillException ? error.getMessage() : rootCause(error));
  }

  /** Returns the first line of the innermost cause, which usually names the real problem. */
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
