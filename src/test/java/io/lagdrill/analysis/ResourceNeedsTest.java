package io.lagdrill.analysis;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.report.text.CapacityText;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each run drains at 4k/s at most, and would need about 13k/s to meet its budget. */
class ResourceNeedsTest {
  @TempDir Path dir;

  private Map<String, String> needs(SimulatedRun run) throws IOException {
    return run
        .set("phases.recovery.budget=10s", "phases.recovery.timeout=5m")
        .analyse(dir)
        .capacity()
        .needs()
        .stream()
        .collect(toMap(CapacityText::resource, need -> CapacityText.value(need.needed())));
  }

  @Test
  void workAsksForConsumersAndTheirPartitionsOnly() throws IOException {
    assertThat(needs(new SimulatedRun().with(it -> it.working = 0.7)))
        .containsAllEntriesOf(
            Map.of("consumers", "10", "partitions", "24", "brokers", "at least 3"));
  }

  @Test
  void noOtherLimitAsksForMoreConsumersPartitionsOrBrokers() throws IOException {
    List<SimulatedRun> runs =
        List.of(
            new SimulatedRun().with(it -> it.writing = 0.95),
            new SimulatedRun().with(it -> it.throttled = 0.6),
            new SimulatedRun().set("groups.g.max_rate=1500/s"),
            new SimulatedRun().set("guards=[{when: db.qps > 2k/s, then: throttle_drain}]"));
    for (SimulatedRun run : runs) {
      assertThat(needs(run))
          .containsAllEntriesOf(
              Map.of(
                  "consumers", "at least 3", "partitions", "at least 3", "brokers", "at least 3"));
    }
  }

  @Test
  void locksDoNotEvenShowThatThePresentConsumersAreNeeded() throws IOException {
    assertThat(
            needs(
                new SimulatedRun()
                    .with(it -> it.writing = 0.95)
                    .signal("gauge.sessions.locks.g", 2)))
        .containsAllEntriesOf(Map.of("consumers", "at least 1", "brokers", "at least 3"));
  }

  @Test
  void saturatedDisksAskForBrokers() throws IOException {
    assertThat(needs(new SimulatedRun().signal("broker.io_util", 0.97)))
        .containsEntry("brokers", "10");
  }
}
