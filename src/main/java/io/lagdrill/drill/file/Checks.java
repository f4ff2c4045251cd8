package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Rate;
import org.jspecify.annotations.Nullable;

/** Holds the settings of a drill against each other. */
final class Checks {
  private static final int LONGEST_NAME = 200;

  private Checks() {}

  static void all(Drill drill, Problems problems) {
    name("name", drill.name(), problems);
    WorkloadChecks.check(drill, problems);
    SinkChecks.check(drill, problems);
    changeable(drill, problems);
  }

  /** Those that a setting can break which may still change once a run has begun. */
  static void changeable(Drill drill, Problems problems) {
    ServerChecks.check(drill, problems);
    ClientChecks.check(drill, problems);
    PhaseChecks.check(drill, problems);
    FaultChecks.check(drill, problems);
  }

  static void name(String path, String name, Problems problems) {
    problems.require(
        !name.isBlank()
            && name.length() <= LONGEST_NAME
            && name.chars().noneMatch(Character::isISOControl),
        path,
        "a name is one line of 1 to " + LONGEST_NAME + " characters");
    problems.require(
        !name.matches("(?s)\\w+:\\S.*"),
        path,
        "a colon needs a space after it, and a name holds none");
  }

  static void count(String path, String what, int count, int most, Problems problems) {
    problems.require(count > 0, path, "a drill needs at least one entry in " + path);
    problems.require(
        count <= most,
        path,
        "%s %s; the limit is %s".formatted(Human.exact(count), what, Human.exact(most)));
  }

  /** A rate that stands on its own: neither a share nor zero. */
  static void absolute(String path, @Nullable Rate rate, Problems problems) {
    problems.require(
        rate == null || (rate.kind() != Rate.Kind.SHARE && rate.value() > 0),
        path,
        path + " takes a rate above 0, such as 10k/s or 20MB/s");
  }
}
