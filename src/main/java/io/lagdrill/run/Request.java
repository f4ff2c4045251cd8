package io.lagdrill.run;

import static java.util.Objects.requireNonNull;

import io.lagdrill.engine.Command;
import io.lagdrill.engine.Ending;
import io.lagdrill.engine.Tuning;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What `ctl` asks of a live run.
 *
 * @param text a note, or how a group is tuned
 * @param at when a note belongs on the timeline; null for now
 */
public record Request(
    Verb verb, String text, @Nullable Double at, @Nullable String group, @Nullable Tuning tuning) {

  /** The words of `ctl`. */
  public enum Verb {
    PAUSE,
    CONTINUE,
    SKIP,
    ABORT,
    SET,
    NOTE
  }

  /** Empty for a note, which is no business of the engine's. */
  Optional<Command> command() {
    return Optional.ofNullable(
        switch (verb) {
          case PAUSE -> new Command.Pause();
          case CONTINUE -> new Command.Continue();
          case SKIP -> new Command.Skip();
          case ABORT -> new Command.End(new Ending(Ending.Kind.ABORTED, "aborted by ctl"));
          case SET -> new Command.Tune(requireNonNull(group), requireNonNull(tuning), text);
          case NOTE -> null;
        });
  }
}
