package io.lagdrill.drill.message;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.value.FormatException;
import java.util.function.Supplier;

/**
 * Says that one setting of a topic cannot give messages, as when a template does not fit its
 * schema.
 */
public final class TopicException extends UsageException {
  private static final long serialVersionUID = 1;

  private final String setting;

  TopicException(String setting, String reason) {
    super(setting + ": " + reason);
    this.setting = setting;
  }

  /** Runs a step, and blames its failure on a setting. */
  static <T> T at(String setting, Supplier<T> step) {
    try {
      return step.get();
    } catch (TopicException e) {
      throw e;
    } catch (FormatException | UsageException e) {
      throw new TopicException(setting, String.valueOf(e.getMessage()));
    }
  }

  /** Returns the setting's key within its topic. */
  public String setting() {
    return setting;
  }
}
