package io.lagdrill.runtime.drain;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.testing.RunningDrill;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes 3.3 GB to Kafka and as much again to Postgres. */
@Tag("slow")
class LargeMessagesIT {
  @Test
  void twentyThousandOf175KbDrainThroughTwentyFourConsumersInOneGigabyte(@TempDir Path dir)
      throws Exception {
    Path drill =
        Files.writeString(
            dir.resolve("large.yaml"),
            """
            name: large
            workload: {rate: 1k/s, sizes: 175KB, topics: {orders: {partitions: 24}}}
            groups:
              stores: {consumers: 24}
            phases:
              - backlog: {until: 20k, timeout: 10m}
              - recovery: {budget: 10m}
            """);
    try (RunningDrill running = RunningDrill.spawn(drill, "1g")) {
      for (int tenth = 1; tenth <= 10; tenth++) {
        long goal = tenth * 2000L;
        running.await(
            goal + " stored",
            () -> running.run.count("stores", GroupTally.Counter.DRAINED) >= goal);
      }
      System.out.println(running.ends(0).out());
      assertThat(running.run.audit("stores").stored()).isEqualTo(20_000);
      assertThat(running.run.rebalances()).isZero();
    }
  }
}
