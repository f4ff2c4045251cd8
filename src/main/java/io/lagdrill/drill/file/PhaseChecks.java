package io.lagdrill.drill.file;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.ColdStart;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Workload;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Checks the phases, and the guards and expectations that refer to them. */
final class PhaseChecks {
  private static final int MAX_PHASES = 1000;

  private final Drill drill;
  private final ValidationErrors errors;

  private PhaseChecks(Drill drill, ValidationErrors errors) {
    this.drill = drill;
    this.errors = errors;
  }

  static void check(Drill drill, ValidationErrors errors) {
    PhaseChecks checks = new PhaseChecks(drill, errors);
    DrillChecks.checkCount("phases", "phases", drill.phases().size(), MAX_PHASES, errors);
    Set<String> names = new HashSet<>();
    for (int i = 0; i < Math.min(MAX_PHASES, drill.phases().size()); i++) {
      Phase phase = drill.phases().get(i);
      String path = "phases." + i;
      DrillChecks.checkName(path + ".name", phase.name(), errors);
      errors.require(
          errors.isBroken(path + ".name") || names.add(phase.name()),
          path + ".name",
          "another phase is called "
              + UnitParser.quote(phase.name())
              + "; give this one a name of its own");
      checks.phase(path, phase);
    }
    for (int i = 0; i < drill.guards().size(); i++) {
      checks.guard("guards." + i, drill.guards().get(i));
    }
    for (int i = 0; i < drill.expect().size(); i++) {
      checks.expectation("expect." + i, drill.expect().get(i));
    }
  }

  /** Reports a {@code during} that is neither a phase's name nor the kind of one. */
  static void checkDuring(Drill drill, String path, String phase, ValidationErrors errors) {
    Set<String> known = new LinkedHashSet<>();
    for (Phase each : drill.phases()) {
      known.add(each.name());
      known.add(each.kind().key());
    }
    drill.search().ifPresent(search -> known.add(Phase.Kind.RECOVERY.key()));
    if (!errors.isBroken("phases")) {
      errors.requireKnown(path, "phase", phase, known);
    }
  }

  private void phase(String path, Phase phase) {
    Workload workload = drill.workload();
    phase
        .shares()
        .keySet()
        .forEach(topic ->
            errors.requireKnown(
                path + ".shares." + topic, "topic", topic, workload.topics().keySet()));
    WorkloadChecks.shares(path + ".shares", phase.shares().values(), workload, errors);
    errors.require(
        !workload.rate().equals(Rate.MAX)
            || phase.rate().kind() != Rate.Kind.SHARE
            || phase.rate().value() == 0
            || phase.rate().value() >= 1,
        path + ".rate",
        "workload.rate is max, which has no "
            + phase.rate().text()
            + "; give this phase a rate of its own");
    Duration length = phase.length();
    if (phase instanceof Phase.Backlog backlog) {
      length = backlog.until() == null ? backlog.length() : null;
      backlog(path, backlog);
    } else if (phase instanceof Phase.Recovery recovery) {
      recovery(path, recovery);
    }
    if (length != null) {
      errors.require(
          phase.timeout() == null
              || phase.timeout().compareTo(length) >= 0
              || errors.isBroken(path),
          path + ".timeout",
          "the timeout comes before the phase's end, at " + HumanFormat.duration(length));
    }
  }

  private void backlog(String path, Phase.Backlog backlog) {
    errors.require(
        backlog.until() != null || backlog.length() != null,
        path,
        "a backlog needs \"until\" or \"for\"");
    errors.require(backlog.rate().value() > 0, path + ".rate", "no backlog builds at a rate of 0");
    if (backlog.group() != null) {
      errors.requireKnown(path + ".group", "group", backlog.group(), drill.groups().keySet());
    }
    backlog
        .consumers()
        .named()
        .keySet()
        .forEach(group ->
            errors.requireKnown(
                path + ".consumers." + group, "group", group, drill.groups().keySet()));
    if (backlog.until() == null
        || errors.isBroken("workload.topics")
        || drill.workload().topics().isEmpty()) {
      return;
    }
    Map<String, Double> shares = drill.workload().shares(backlog.shares());
    String group = backlog.group();
    if (group != null && drill.groups().containsKey(group)) {
      errors.require(
          drill.shareOf(group, shares) > 0 || !shares.keySet().containsAll(drill.topicsOf(group)),
          path + ".group",
          "no message of this phase goes to the topics of " + UnitParser.quote(group));
    }
  }

  private void recovery(String path, Phase.Recovery recovery) {
    errors.require(
        !recovery.rate().equals(Rate.MAX),
        path + ".rate",
        "live traffic needs a figure; max leaves nothing to catch up with");
    ColdStart cold = recovery.cold();
    errors.require(
        cold.mode() != ColdStart.Mode.ON || drill.kafka().sandboxed(),
        path + ".cold",
        "lagdrill can drop the cache only of a sandbox that the run starts; for these brokers, give"
            + " cold a command as a list, which gets the topics in LAGDRILL_TOPICS");
    errors.require(
        cold.mode() != ColdStart.Mode.COMMAND
            || errors.isBroken(path + ".cold")
            || (!cold.command().isEmpty() && !cold.command().getFirst().isBlank()),
        path + ".cold",
        "the command needs a program to run");
    if (!errors.isBroken(path + ".budget")) {
      errors.require(
          recovery.taper() == null || recovery.taper().length().compareTo(recovery.budget()) <= 0,
          path + ".taper",
          "the taper outlasts the budget of " + HumanFormat.duration(recovery.budget()));
    }
    for (int i = 0; i < recovery.steps().size(); i++) {
      Phase.Step step = recovery.steps().get(i);
      String at = path + ".steps." + i;
      errors.require(
          step.below().value() > 0 && (!step.below().share() || step.below().value() <= 1),
          at + ".below",
          "below takes a lag above 0, or a share up to 100%");
      if (i > 0 && !errors.isBroken(path + ".steps." + (i - 1))) {
        Phase.Step before = recovery.steps().get(i - 1);
        errors.require(
            step.below().share() != before.below().share()
                || step.below().value() <= before.below().value(),
            at + ".below",
            "this step, below %s, lies above the one before it, below %s; list them from the largest lag down"
                .formatted(step.below().text(), before.below().text()));
        errors.require(
            step.speed().value() <= before.speed().value(),
            at + ".speed",
            "this step, at %s, is faster than the one before it, at %s"
                .formatted(step.speed().text(), before.speed().text()));
      }
    }
  }

  private void guard(String path, Guard guard) {
    guard.during().forEach(phase -> checkDuring(drill, path + ".during", phase, errors));
    signal(path + ".when", guard.when().signal());
  }

  private void expectation(String path, Expectation expectation) {
    expectation.during().forEach(phase -> checkDuring(drill, path + ".during", phase, errors));
    if (expectation.that() instanceof Expectation.OfSignal claim) {
      signal(path + ".that", claim.signal());
    } else if (expectation.isOnRejected()) {
      errors.require(
          errors.isBroken("groups") || drill.writesToDatabase(),
          path + ".that",
          "rejected needs a group that lagdrill writes to the database");
    } else if (expectation.that() instanceof Expectation.OfResult claim
        && claim.result().needsRecovery()) {
      errors.require(
          errors.isBroken("phases")
              || drill.phases().stream().anyMatch(Phase.Recovery.class::isInstance),
          path + ".that",
          claim.result().key() + " needs a recovery phase");
    }
  }

  /** The sinks measure some signals themselves, so a drill without sinks never has them. */
  private void signal(String path, String name) {
    boolean measuredBySink =
        Signal.named(name).filter(signal -> signal.source() == Signal.Source.SINKS).isPresent();
    if (measuredBySink && !errors.isBroken("groups")) {
      errors.require(
          Signal.groupOf(name)
              .map(drill.groups()::get)
              .map(Group::writesToDatabase)
              .orElse(drill.writesToDatabase()),
          path,
          name + " needs a group that writes to the database");
    }
  }
}
