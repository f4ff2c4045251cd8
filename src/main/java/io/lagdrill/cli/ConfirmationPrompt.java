package io.lagdrill.cli;

import io.lagdrill.core.DaemonThreads;
import io.lagdrill.core.error.UsageException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Asks the person at the terminal before something is done to servers that matter. */
record ConfirmationPrompt(Terminal terminal, BooleanSupplier cancelled) {

  /**
   * Refuses unless the answer is yes. If there is no terminal to ask at, the refusal names {@code
   * --yes}.
   */
  void confirm(String question) {
    if (!terminal.interactive()) {
      throw new UsageException(
          "Nothing was done: there is no terminal to ask at. Add --yes to go ahead without"
              + " asking.");
    }
    terminal.err().print(question + " [y/N] ");
    terminal.err().flush();
    // The answer is read on another thread, because a read of the terminal does not notice Ctrl-C.
    CompletableFuture<String> answer =
        CompletableFuture.supplyAsync(
            () -> terminal.in().lines().findFirst().orElse(""),
            DaemonThreads.oneForEachTask("lagdrill-prompt"));
    while (!answer.isDone() && !cancelled.getAsBoolean()) {
      LockSupport.parkNanos(50_000_000);
    }
    if (!answer.getNow("").strip().matches("(?i)y|yes")) {
      throw new UsageException("Nothing was done.");
    }
  }
}
