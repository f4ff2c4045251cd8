package io.lagdrill.workflow.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.infra.kafka.TopicIds;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class RunResourcesTest {
  private static final String RUN = "2701021200abcdef";

  @Test
  void aClusterWithoutTopicIdsGivesUpOnlyWhatHasTheRunsIdInItsName() {
    String own = "lagdrill-" + RUN + "-_control";
    Uuid zero = Uuid.ZERO_UUID;
    RunResources found =
        RunResources.of(
            RUN,
            List.of("drill-orders"),
            Map.of("drill-orders", zero.toString()),
            new TopicIds(Map.of(own, zero, "drill-orders", zero, "payments", zero)),
            List.of(),
            List.of());
    assertThat(found.topics()).containsOnlyKeys(own);
    assertThat(found.describe()).contains("but not drill-orders");
  }
}
