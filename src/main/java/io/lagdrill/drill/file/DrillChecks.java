package io.lagdrill.drill.file;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Drill;
import org.jspecify.annotations.Nullable;

/** Holds the settings of a drill against each other. */
final class DrillChecks {
  private static final int LONGEST_NAME = 200;

  private DrillChecks() {}

  static void all(Drill drill, ValidationErrors errors) {
    name("name", drill.name(), errors);
    WorkloadChecks.check(drill, errors);
    SinkChecks.check(drill, errors);
    changeable(drill, errors);
  }

  /** Those that a setting can break which may still change once a run has begun. */
  static void changeable(Drill drill, ValidationErrors errors) {
    ServerChecks.check(drill, errors);
    KafkaSettingChecks.check(drill, errors);
    PhaseChecks.check(drill, errors);
    FaultChecks.check(drill, errors);
  }

  static void name(String path, String name, ValidationErrors errors) {
    errors.require(
        !name.isBlank()
            && name.length() <= LONGEST_NAME
            && name.chars().noneMatch(Character::isISOControl),
        path,
        "a name is one line of 1 to " + LONGEST_NAME + " characters");
    errors.require(
        !name.matches("(?s)\\w+:\\S.*"),
        path,
        "a colon needs a space after it, and a name holds none");
  }

  static void count(String path, String what, int count, int most, ValidationErrors errors) {
    errors.require(count > 0, path, "a drill needs at least one entry in " + path);
    errors.require(
        count <= most,
        path,
        "%s %s; the limit is %s"
            .formatted(HumanFormat.exact(count), what, HumanFormat.exact(most)));
  }

  /** A rate that stands on its own: neither a share nor zero. */
  static void absolute(String path, @Nullable Rate rate, ValidationErrors errors) {
    errors.require(
        rate == null || (rate.kind() != Rate.Kind.SHARE && rate.value() > 0),
        path,
        path + " takes a rate above 0, such as 10k/s or 20MB/s");
  }
}
