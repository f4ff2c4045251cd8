package io.lagdrill.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.cli.Lagdrill;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;

/**
 * A drill of benchmark/causes, with the limit that its report must name and the change that its
 * advice asks for.
 */
public enum PlantedCause {
  WORK("the consumers' work", "Run g with 4 consumers", "groups.g.consumers=4"),
  PARTITIONS(
      "the consumers' work, with no partition to spare",
      "twice as many partitions and run it with 4 consumers",
      "workload.topics.jobs.partitions=4",
      "groups.g.consumers=4"),
  HOT_PARTITION(
      "a hot partition: number \\d of jobs held \\d+% of the backlog",
      "Give jobs a finer key", "workload.topics.jobs.keys={count: 100k}"),
  DEADLOCKS(
      "deadlocks over row locks on views that its own consumers held",
      "Run g with 1 consumer",
      "groups.g.consumers=1"),
  ROW_LOCK(
      "row locks on totals that its own consumers held",
      "make :partition part of the key",
      "groups.g.sink.statement=UPDATE totals SET total = total + 1 WHERE shard = :partition"
          + " RETURNING pg_sleep(0.001)"),
  GROWING_TABLE(
      "the growth of its tables: .*",
      "Add the index that it lacks",
      "groups.g.sink.setup=CREATE TABLE payments (id uuid PRIMARY KEY)"),
  QUOTA("a quota of the brokers", "Raise the consumer_byte_rate"),
  GUARD(
      "the guard \"db.qps > 4k/s\"", "Raise that guard's threshold", "guards.0.when=db.qps > 8k/s");

  private static final double QUOTA_BYTES = 200 * 1024;

  /** The report's {@code cause} must match this pattern. */
  public final String cause;

  /** The report's {@code advice} must hold this text. */
  public final String advice;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> change;

  PlantedCause(String cause, String advice, String... change) {
    this.cause = cause;
    this.advice = advice;
    this.change = List.of(change);
  }

  /**
   * Runs the drill on servers that nothing else uses, as it is or with its advice followed, and
   * returns its report.
   */
  public JsonNode run(String bootstrap, String postgresUrl, Path out, boolean advised)
      throws Exception {
    List<Object> command =
        new ArrayList<>(
            List.of(
                "run",
                "benchmark/causes/" + name().toLowerCase(Locale.ROOT).replace('_', '-') + ".yaml",
                "--yes",
                "--out",
                out));
    Stream.concat(
            Stream.of("kafka.bootstrap=" + bootstrap, "postgres.url=" + postgresUrl),
            advised ? change.stream() : Stream.of())
        .forEach(setting -> command.addAll(List.of("--set", setting)));
    setQuota(bootstrap, this == QUOTA ? (Double) (QUOTA_BYTES * (advised ? 2 : 1)) : null);
    Lagdrill.Result result = Lagdrill.run(command.toArray());
    assertThat(result.exit()).as(result.err()).isIn(0, 1);
    return Lagdrill.report(out);
  }

  /** Sets the default quota of clients, or removes it if that is null. */
  public static void setQuota(String bootstrap, Double bytesPerSecond) throws Exception {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", bootstrap))) {
      ClientQuotaEntity everyClient =
          new ClientQuotaEntity(Collections.singletonMap(ClientQuotaEntity.CLIENT_ID, null));
      admin
          .alterClientQuotas(
              List.of(
                  new ClientQuotaAlteration(
                      everyClient,
                      List.of(new ClientQuotaAlteration.Op("consumer_byte_rate", bytesPerSecond)))))
          .all()
          .get();
    }
  }
}
