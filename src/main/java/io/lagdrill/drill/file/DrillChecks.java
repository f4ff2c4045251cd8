package io.lagdrill.drill.file;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.message.TopicFields;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the checks that compare a drill's settings with each other. */
final class DrillChecks {
  private static final int MAX_NAME_LENGTH = 200;

  private DrillChecks() {}

  static void checkAll(
      Drill drill, Function<String, @Nullable TopicFields> fields, ValidationErrors errors) {
    checkName("name", drill.name(), errors);
    WorkloadChecks.check(drill, errors);
    SinkChecks.check(drill, fields, errors);
    CanaryChecks.check(drill, errors);
    for (int i = 0; i < drill.phases().size(); i++) {
      errors.require(
          !(drill.phases().get(i) instanceof Phase.Search),
          "phases." + i,
          "a drill file has no search; write a recovery, and run it with `lagdrill safe-rate`");
    }
    SignalChecks.check(drill, errors);
    errors.require(
        drill.forecast().outage() == null || Double.isFinite(drill.workload().normalPerSecond()),
        "forecast.outage",
        "an outage needs normal traffic to build its backlog, and workload.rate is max");
    checkChangeable(drill, errors);
  }

  /** Runs the checks that can fail on a setting that may change after a run has begun. */
  static void checkChangeable(Drill drill, ValidationErrors errors) {
    ServerChecks.check(drill, errors);
    KafkaSettingChecks.check(drill, errors);
    PhaseChecks.check(drill, errors);
    FaultChecks.check(drill, errors);
  }

  static void checkName(String path, String name, ValidationErrors errors) {
    errors.require(
        !name.isBlank()
            && name.length() <= MAX_NAME_LENGTH
            && name.chars().noneMatch(Character::isISOControl),
        path,
        "a name is one line of 1 to " + MAX_NAME_LENGTH + " characters");
    errors.require(
        !name.matches("(?s)\\w+:\\S.*"),
        path,
        "a colon needs a space after it, and a name holds none");
  }

  static void checkCount(String path, String what, int count, int max, ValidationErrors errors) {
    errors.require(count > 0, path, "a drill needs at least one entry in " + path);
    errors.require(
        count <= max,
        path,
        "%s %s; the limit is %s".formatted(HumanFormat.exact(count), what, HumanFormat.exact(max)));
  }

  /** Requires an absolute rate above zero, and not a share. */
  static void requireAbsoluteRate(String path, @Nullable Rate rate, ValidationErrors errors) {
    errors.require(
        rate == null || (rate.kind() != Rate.Kind.SHARE && rate.value() > 0),
        path,
        path + " takes a rate above 0, such as 10k/s or 20MB/s");
  }
}
