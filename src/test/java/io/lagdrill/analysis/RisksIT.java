package io.lagdrill.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RisksIT {
  @Test
  void aBadlyConfiguredDrillRaisesEachOfItsRisks(@TempDir Path dir) throws IOException {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload:
              rate: 2k/s
              sizes: 100B
              producer: {linger.ms: 0, batch.size: 262144}
              topics:
                hot: {share: 50%, partitions: 4, keys: {count: 1000, hot: 70%}}
                flat: {share: 50%, partitions: 6}
            groups:
              idle: {topics: [hot], consumers: 5, sink: {mode: none}}
              slow:
                topics: [flat]
                consumers: 4
                work: 4ms
                consumer: {max.poll.records: 1200, max.poll.interval.ms: 6000}
            phases:
              - backlog: {until: 6k, timeout: 1m}
              - recovery: {budget: 1m}
            """);
    Lagdrill.run("run", drill, "--yes", "--out", dir.resolve("run")).exits(0);
    assertThat(Lagdrill.report(dir.resolve("run")).get("risks").findValuesAsText("id"))
        .contains(
            "idle_consumers",
            "uneven_assignment",
            "hot_partition",
            "slow_poll",
            "small_batches",
            "weak_rig")
        .doesNotContain("rebalance_storm", "pool_exhausted", "database_bound");
  }
}
