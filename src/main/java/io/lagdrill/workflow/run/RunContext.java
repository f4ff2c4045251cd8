package io.lagdrill.workflow.run;

import io.lagdrill.report.live.RunObserver;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What a run needs from whoever started it.
 *
 * @param signal the name of the signal that has asked the process to stop, if one has
 * @param environment for the team's commands
 */
public record RunContext(
    RunObserver observer, Supplier<Optional<String>> signal, Map<String, String> environment) {}
