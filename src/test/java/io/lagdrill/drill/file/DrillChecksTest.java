package io.lagdrill.drill.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DrillChecksTest {

  /** Each row changes the reference drill. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          workload.topics.orders.share=60%                       | add up to 90%
          workload.topics.extra={}                               | leaves nothing
          workload.sizes.1KB=20%                                 | add up to 110%
          workload.rate=50%                                      | takes a rate above 0
          workload.rate=max                                      | has no 60%
          phases.backlog.shares={orders: 80%, payments: 30%}     | add up to 110%
          phases.backlog.until=                                  | needs "until" or "for"
          phases.backlog.group=realtme                           | did you mean "realtime"
          phases.backlog.name=warmup                             | another phase is called
          phases.warmup.timeout=1m                               | before the phase's end
          phases.recovery.steps.1.below=20M                      | lies above the one before
          phases.recovery.steps.1.speed=90%                      | faster than the one before
          phases.recovery.taper.for=3h                           | outlasts the budget
          postgres.capacity.rows=                                | needs postgres.capacity.rows
          kafka.capacity=                                        | needs kafka.capacity
          kafka.bootstrap=sandbox                                | sandbox.brokers is 1
          kafka.bootstrap=broker                                 | takes HOST:PORT
          postgres.url=mysql://db                                | takes a URL like postgresql://
          guards.0.during=recover                                | did you mean "recovery"
          guards.0.when=group.analytics.db.latency > 1s          | needs a group that writes
          workload.producer.acks=0                               | nothing to audit
          workload.producer.enable.idempotence=false             | switches idempotence off
          workload.producer.retries=0                            | switches idempotence off
          workload.producer.transactional.id=t                   | is refused
          workload.producer.batch.size=32KB                      | plain digits
          workload.producer.max.request.size=50000               | messages of 100KB
          workload.topics.orders.config.max.message.bytes=50000  | messages of 100KB
          workload.topics.orders.config.cleanup.policy=compact   | compaction is refused
          workload.topics.orders.config.min.insync.replicas=4    | more than the topic's 3
          groups.realtime.consumer.enable.auto.commit=true       | only after their rows
          groups.realtime.consumer.auto.offset.reset=latest      | skip lost messages
          kafka.properties.group.id=production                   | groups of its own
          groups.realtime.consumer={group.protocol: consumer, session.timeout.ms: 9000} | the brokers decide
          breaker.connection_wait=100ms                          | the least is 250ms
          window={from: 2027-03-07T00:00Z, to: 2027-03-06T00:00Z} | ends before it starts
          window={from: 2027-03-06 22:00, to: 2027-03-08T00:00Z} | with its offset
          metrics.signals.lag={sql: select 1}                    | lagdrill's own figures
          metrics.signals.errors={promql: up}                    | needs metrics.prometheus
          metrics.signals.errors={}                              | exactly one of
          faults.0={during: recovery, do: kill_broker}           | only on the sandbox
          faults.0={during: recovery, do: lock_table, group: analytics} | writes to the database
          faults.0={during: recovery, do: command, command: [a]} | both "command" and "undo"
          faults.0={during: recovery, do: command, command: a b, undo: [c]} | no shell splits it
          faults.0={during: recovery, do: kill_consumer, every: 5s} | before it is undone
          """)
  void aContradictionGivesOneLine(String assignment, String cause) {
    assertThatThrownBy(() -> reference("forecast.outage=", assignment))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("\n");
  }

  @Test
  void anOutageNeedsNormalTraffic() {
    assertThatThrownBy(() -> reference("workload.rate=max"))
        .hasMessageContaining("an outage needs normal traffic");
  }

  @Test
  void aClusterMayBeDrilledWithoutIdempotenceOnPurpose() {
    Drill drill = reference("workload.producer={acks: 1, enable.idempotence: false}");

    assertThat(drill.workload().producer()).containsEntry("acks", "1");
  }

  private static Drill reference(String... assignments) {
    return DrillLoader.bundled(
            "quarterly", new DrillOverrides(List.of(assignments), 1, false), TestDrills.SERVERS)
        .drill();
  }
}
