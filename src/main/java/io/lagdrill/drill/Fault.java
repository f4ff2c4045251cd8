package io.lagdrill.drill;

import io.lagdrill.drill.Setting.Content;
import io.lagdrill.drill.Setting.Smoke;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One entry of {@code faults}, which says what to break, when and for how long. */
public record Fault(
    @Setting("The phase, by name or kind.") String during,
    @Setting(scaled = true, defaultValue = "0", value = "Time from the start of that phase.")
        Duration after,
    @Setting(key = "do", value = "What is broken.") FaultKind kind,
    @Setting(
            min = "1ms",
            scaled = true,
            key = "for",
            defaultValue = "10s",
            value = "How long before it is undone.")
        Duration length,
    @Setting(
            smoke = Smoke.LEFT_OUT,
            min = "1ms",
            scaled = true,
            value = "Repeats it at this interval while the phase lasts.")
        @Nullable Duration every,
    @Setting("The group that it hits. Left out, the first one that it can.") @Nullable String group,
    @Setting(min = "1", value = "The sandbox broker that it hits, from 1. Left out, each in turn.")
        @Nullable Integer broker,
    @Setting(
            content = Content.COMMAND,
            smoke = Smoke.EXTERNAL,
            value = "For `command`: the program and its arguments.")
        List<String> command,
    @Setting(
            content = Content.COMMAND,
            smoke = Smoke.EXTERNAL,
            value = "For `command`: what takes it back. It always runs.")
        List<String> undo) {}
