package io.lagdrill.journal;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import java.io.IOException;
import java.nio.file.Path;

/** Creates the errors for a file in a run directory that cannot be read. */
final class DamagedFileErrors {
  private DamagedFileErrors() {}

  static UsageException in(Path file, long line, Exception cause) {
    return new UsageException(
        "%s is damaged at line %d: %s".formatted(file, line, describe(cause)), cause);
  }

  static UsageException in(Path file, IOException cause) {
    return cause instanceof JsonProcessingException json && json.getLocation() != null
        ? in(file, json.getLocation().getLineNr(), cause)
        : new UsageException("cannot read " + file + ": " + DrillException.rootCause(cause), cause);
  }

  private static String describe(Exception cause) {
    if (cause instanceof NumberFormatException) {
      return String.valueOf(cause.getMessage()).replaceFirst("^For input string: ", "")
          + " is not a number";
    }
    if (cause instanceof NullPointerException) {
      return "a required field is missing";
    }
    return cause instanceof IndexOutOfBoundsException
        ? "it has too few cells"
        : DrillException.rootCause(cause);
  }
}
