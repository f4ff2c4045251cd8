package io.lagdrill.core.error;

/** lagdrill could not go on, and can say why in one line. */
public final class DrillException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DrillException(String message) {
    super(message);
  }

  public DrillException(String what, Throwable cause) {
    super(what + ": " + rootCause(cause), cause);
  }

  /** Why a thread of lagdrill's own died, and what to do if that is known. */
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
