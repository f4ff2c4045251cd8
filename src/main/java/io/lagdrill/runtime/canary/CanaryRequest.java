package io.lagdrill.runtime.canary;

import io.lagdrill.core.unit.HumanFormat;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** One request of a canary. Times are seconds on the drill's clock. Any thread may end it, once. */
final class CanaryRequest {
  /** How a request ended. The error is null if it succeeded. */
  record Outcome(double at, @Nullable String error) {}

  final double due;
  final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
  private final DoubleSupplier clock;

  CanaryRequest(double due, DoubleSupplier clock) {
    this.due = due;
    this.clock = clock;
  }

  void succeed() {
    outcome.complete(new Outcome(clock.getAsDouble(), null));
  }

  void fail(String error) {
    outcome.complete(new Outcome(clock.getAsDouble(), error));
  }

  void timeOut(Duration timeout) {
    fail("no answer within " + HumanFormat.duration(timeout));
  }

  boolean ended() {
    return outcome.isDone();
  }
}
