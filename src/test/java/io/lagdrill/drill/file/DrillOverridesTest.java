package io.lagdrill.drill.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DrillOverridesTest {
  private static Map<String, String> flat(double scale, String... set) {
    return DrillLoader.flat(
        DrillLoader.bundled(
                "quarterly", new DrillOverrides(List.of(set), scale, false), TestDrills.SERVERS)
            .drill());
  }

  @Test
  void setReachesEveryKindOfKey() {
    assertThat(
            flat(
                1,
                "groups.*.consumers=2",
                "groups.realtime.consumers=8",
                "groups.realtime.max_rate=",
                "groups.realtime.consumer.max.poll.records=9",
                "groups.analytics=",
                "workload.topics.v1.audit={share: 0%}",
                "workload.topics.v1.audit.partitions=3",
                "phases.backlog.until=1M",
                "phases.recovery.steps[1].speed=10%",
                "guards.0=",
                "name={not yaml"))
        .containsEntry("groups.warehouse.consumers", "2")
        .containsEntry("groups.realtime.consumers", "8")
        .containsEntry("groups.realtime.consumer.max.poll.records", "9")
        .containsEntry("workload.topics.v1.audit.partitions", "3")
        .containsEntry("phases.backlog.until", "1M")
        .containsEntry("phases.recovery.steps.1.speed", "10%")
        .containsEntry("guards.0.when", "broker.io_util > 80%")
        .containsEntry("name", "{not yaml")
        .doesNotContainKeys("groups.realtime.max_rate", "groups.analytics.consumers");
  }

  @Test
  void everyFlatKeyCanBeSet() {
    Map<String, String> flat = flat(1);
    String[] same =
        flat.entrySet().stream()
            .filter(entry -> !entry.getValue().contains("(secret)"))
            .map(Object::toString)
            .toArray(String[]::new);

    assertThat(flat(1, same)).isEqualTo(flat);
  }

  @Test
  void aTypoAddsNothing() {
    assertThatThrownBy(() ->
            flat(
                1,
                "groups.realtme.consumers=8",
                "phases.steady.for=1m",
                "workload.rat=",
                "workers=many",
                "oops"))
        .hasMessageContainingAll(
            "--set groups.realtme.consumers: unknown name \"realtme\"; did you mean \"realtime\"?",
            "--set phases.steady.for: unknown phase",
            "did you mean \"rate\"?",
            "--set workers: workers: \"many\" is not a count",
            "write KEY=VALUE");
  }

  @Test
  void setChangesOneUseOfAnAnchor(@TempDir Path dir) {
    String yaml =
        TestDrills.SMALLEST.replace(
            "billing: {consumers: 3}", "billing: &same {consumers: 3}\n  search: *same");

    Drill drill = TestDrills.load(dir, yaml, Map.of(), "groups.search.consumers=5").drill();

    assertThat(drill.groups().values()).extracting(Group::consumers).containsExactly(3, 5);
  }

  @Test
  void scaleMultipliesCountsAndDurationsButNoRate() {
    assertThat(flat(0.01, "expect.0=recovery.time <= 1h", "guards.7.when=lag > 150M"))
        .containsEntry("phases.backlog.until", "1200k")
        .containsEntry("phases.backlog.rate", "30k/s")
        .containsEntry("phases.warmup.for", "6s")
        .containsEntry("phases.recovery.budget", "1m12s")
        .containsEntry("phases.recovery.steps.1.below", "10k")
        .containsEntry("guards.0.for", "300ms")
        .containsEntry("guards.7.when", "lag > 1500k")
        .containsEntry("expect.0", "recovery.time <= 36s")
        .containsEntry("breaker.open_for", "5s")
        .containsEntry("postgres.disk_budget", "8TB");
    assertThatThrownBy(() -> flat(Double.NaN)).isInstanceOf(UsageException.class);
  }

  @Test
  void smokeNeedsNoEnvironmentAndReachesNothingOutside() {
    List<String> outside =
        List.of(
            "notify=${HOOK}",
            "workers=4",
            "window={from: 2020-01-01T00:00Z, to: 2020-01-02T00:00Z}",
            "faults.0={during: recovery, do: command, command: [stop, '${WHAT}'], undo: [start]}",
            "groups.analytics.external={id: app, pause: [stop], resume: [start]}",
            "groups.realtime.consumer.sasl.jaas.config=${JAAS}");

    LoadedDrill loaded =
        DrillLoader.bundled("quarterly", new DrillOverrides(outside, 1, true), Map.of());

    Drill drill = loaded.drill();
    assertThat(loaded.origin().smoke()).isTrue();
    assertThat(drill.kafka().sandboxed() && drill.postgres().sandboxed()).isTrue();
    assertThat(loaded.recorded())
        .doesNotContain(
            "notify",
            "window",
            "faults",
            "external",
            "node_exporters",
            "expect",
            "sasl",
            "broker.");
    assertThat(drill.workers()).isZero();
    assertThat(drill.guards()).isNotEmpty().allMatch(guard -> guard.then() == Guard.Action.WARN);
    assertThat(drill.workload().topics()).hasSize(5);
    assertThat(
            ((Phase.Backlog) drill.phases().get(1)).until().value()
                * drill.workload().sizes().meanBytes())
        .isBetween(1e6, 5e7);
    assertThat(DrillLoader.parse(loaded.recorded())).isEqualTo(drill);
  }

  @Test
  void smokeStillFindsMistakesInWhatItLeavesOut() {
    assertThatThrownBy(() ->
            DrillLoader.bundled(
                "quarterly",
                new DrillOverrides(List.of("kafka.replication=three"), 1, true),
                Map.of()))
        .hasMessageContaining("\"three\" is not a count");
  }

  @Test
  void onlyDeclaredSectionsMayChangeOnResume() {
    assertThat(DrillLoader.sectionsChangeableOnResume())
        .containsExactly(
            "kafka", "postgres", "metrics", "mirror", "guards", "window", "notify", "control");
    assertThat(List.of("kafka.bootstrap=k:1", " Postgres.url=x", "guards[0].for=1s", "notify="))
        .allMatch(DrillLoader::mayChangeOnResume);
    assertThat(List.of("workload.rate=1/s", "groups.kafka.consumers=2", "kafka_x=1", "=kafka", ""))
        .noneMatch(DrillLoader::mayChangeOnResume);
  }
}
