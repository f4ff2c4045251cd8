package io.lagdrill.workflow.control;

import static java.util.Objects.requireNonNull;

import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.EngineCommand;
import io.lagdrill.engine.GroupSettings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What `ctl` asks of a live run.
 *
 * @param text a note, or the assignments that change a group
 * @param at the time of a note on the drill's clock, or null for now
 */
public record ControlRequest(
    Verb verb,
    String text,
    @Nullable Double at,
    @Nullable String group,
    @Nullable GroupSettings tuning) {

  /** The verbs of `ctl`. */
  public enum Verb {
    PAUSE,
    CONTINUE,
    SKIP,
    ABORT,
    SET,
    NOTE
  }

  /** Returns the command for the engine. A note has none. */
  public Optional<EngineCommand> command() {
    return Optional.ofNullable(
        switch (verb) {
          case PAUSE -> new EngineCommand.Pause();
          case CONTINUE -> new EngineCommand.Continue();
          case SKIP -> new EngineCommand.Skip();
          case ABORT ->
              new EngineCommand.End(new DrillEnding(DrillEnding.Kind.ABORTED, "aborted by ctl"));
          case SET -> new EngineCommand.Tune(requireNonNull(group), requireNonNull(tuning), text);
          case NOTE -> null;
        });
  }
}
