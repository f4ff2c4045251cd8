package io.lagdrill.workflow.run;

import io.lagdrill.drill.ChangeWindow;
import io.lagdrill.engine.DrillEnding;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The reasons to end a drill that come from outside the engine. Each check is quick and never
 * blocks.
 *
 * @param signal gives the name of the signal that has asked the process to stop, if one has
 * @param failures each gives the reason why a part of lagdrill cannot go on
 * @param aborts each gives the reason why the drill cannot go on as it is written
 */
record StopConditions(
    Supplier<Optional<String>> signal,
    DrillClock clock,
    @Nullable ChangeWindow window,
    List<Supplier<Optional<String>>> failures,
    List<Supplier<Optional<String>>> aborts) {

  /** Returns the first reason to stop, if there is one. */
  Optional<DrillEnding> check() {
    // The clock is checked every time, because that check also measures stalls.
    Optional<String> jump = clock.checkForJump();
    return signal
        .get()
        .map(name -> new DrillEnding(DrillEnding.Kind.INTERRUPTED, "stopped by " + name))
        .or(() ->
            first(failures)
                .or(() -> jump)
                .map(why -> new DrillEnding(DrillEnding.Kind.BROKEN, why)))
        .or(() ->
            first(aborts)
                .or(this::closedWindow)
                .map(why -> new DrillEnding(DrillEnding.Kind.ABORTED, why)));
  }

  private Optional<String> closedWindow() {
    return window != null && !clock.now().isBefore(window.to())
        ? Optional.of("the window closed at " + window.to())
        : Optional.empty();
  }

  private static Optional<String> first(List<Supplier<Optional<String>>> checks) {
    return checks.stream().flatMap(check -> check.get().stream()).findFirst();
  }
}
