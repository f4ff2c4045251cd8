package io.lagdrill.runtime.drain;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.testing.TestSql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SinksIT {
  private static final String DRILL =
      """
      workload:
        rate: 2k/s
        sizes: 200B
        producers: 2
        topics:
          orders:
            partitions: 2
            keys: {count: 50}
            template: '{"id": "{{uuid}}", "key": "{{key}}", "who": {"n": {{number 1..9}}}, "pad": "{{padding}}"}'
      phases:
        - backlog: {until: 2001, timeout: 2m}
        - recovery: {budget: 2m}
      groups:
      """;

  @TempDir Path dir;

  private Lagdrill.Result run(String groups, Object... more) throws IOException {
    List<Object> args =
        new ArrayList<>(
            List.of(
                "run", Lagdrill.drill(dir, DRILL + groups), "--yes", "--out", dir.resolve("run")));
    args.addAll(List.of(more));
    return Lagdrill.run(args.toArray());
  }

  @Test
  void ownSqlSetsRejectedMessagesAsideAndAPrefilledTableAuditsClean() throws Exception {
    run(
            """
              orders:
                consumers: 2
                sink:
                  mode: sql
                  setup: |
                    CREATE TABLE orders (part int, at bigint CHECK (at % 100 <> 7), topic text,
                      due timestamptz, body bytea, doc jsonb, id uuid, n int, k text, field text,
                      PRIMARY KEY (part, at));
                  statement: >
                    INSERT INTO orders VALUES (:partition, :offset, :topic, :timestamp, :value,
                      :value, :id, :who.n, :key, :value.key)
              full:
                sink: {prefill: 5001}
            """,
            "--keep", "--set", "expect=[rejected <= 2%]")
        .exits(0);

    JsonNode groups = Lagdrill.report(dir.resolve("run")).path("groups");
    JsonNode audit = groups.at("/orders/audit");
    String receipts = groups.at("/orders/table").asText();
    String own = receipts.replace("_receipts", "");
    long rejected = audit.path("rejected").asLong();
    assertThat(rejected).isBetween(19L, 22L);
    assertThat(audit.path("stored").asLong()).isEqualTo(2001 - rejected);
    assertThat(
            TestSql.number(
                "SELECT count(*) FROM %s WHERE topic = 'orders' AND length(body) = 200 AND due > now() - interval '1h'"
                    .formatted(own)))
        .isEqualTo(2001 - rejected);
    assertThat(
            TestSql.number(
                "SELECT count(*) FROM %s WHERE first_offset %% 100 = 7 AND rejection LIKE '%%check constraint%%' AND length(value) = 200"
                    .formatted(receipts)))
        .isEqualTo(rejected);
    assertThat(
            TestSql.number(
                "SELECT count(*) FROM %s WHERE id::text = doc->>'id' AND n = (doc->'who'->>'n')::int AND k = field"
                    .formatted(own)))
        .isEqualTo(2001 - rejected);
    assertThat(groups.at("/full/audit/stored").asLong()).isEqualTo(2001);
    assertThat(
            TestSql.number(
                "SELECT count(*) FROM "
                    + groups.at("/full/table").asText().replace(".full", ".\"full\"")))
        .isEqualTo(2001 + 5001);

    TestSql.execute("DELETE FROM " + receipts + " WHERE rejection IS NOT NULL");
    Lagdrill.run("audit", dir.resolve("run")).exits(1);
    assertThat(Lagdrill.report(dir.resolve("run")).at("/groups/orders/audit/lost").asLong())
        .isEqualTo(rejected);
    Lagdrill.run("clean", dir.resolve("run")).exits(0);
  }

  @Test
  void aDrillWhoseMessagesAreAllRejectedProvesNothing() throws Exception {
    Lagdrill.Result result =
        run("  g: {sink: {mode: sql, batch: 20, setup: 'CREATE TABLE t (id int)', statement:"
                + " 'INSERT INTO t VALUES (:id)'}}")
            .exits(4);

    assertThat(result.out()).contains("rejected 100% of the messages");
    Lagdrill.run("clean", dir.resolve("run")).exits(0);
  }

  @Test
  void aMisspeltFieldIsRefusedInsteadOfBoundAsNull() throws Exception {
    assertThat(run("  g: {sink: {mode: sql, statement: 'SELECT :who.nn'}}").exits(2).err())
        .contains("did you mean \"who.n\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT 1                            | INSERT INTO theirs VALUES (:offset) | statement would change theirs
          DROP TABLE public.theirs            | SELECT 1                            | setup would change theirs
          CREATE TABLE public.stray (n int)   | SELECT 1                            | setup would change public.stray
          DELETE FROM theirs; COMMIT          | SELECT 1                            | Postgres refuses groups.g.sink.setup
          CREATE TABLE t (n int)              | INSERT INTO t (m) VALUES (:offset)  | column "m"
          """)
  void ownSqlThatReachesOutsideItsSchemaOrIsWrongIsRefused(
      String setup, String statement, String message) throws Exception {
    TestSql.execute("CREATE TABLE public.theirs AS SELECT 1::bigint AS n");
    try {
      Lagdrill.Result result =
          run("  g: {sink: {mode: sql, setup: '%s', statement: '%s'}}".formatted(setup, statement))
              .exits(2);

      assertThat(result.err()).contains(message);
      assertThat(TestSql.number("SELECT count(*) FROM public.theirs")).isEqualTo(1);
      assertThat(TestSql.number("SELECT count(*) FROM pg_class WHERE relname = 'stray'")).isZero();
    } finally {
      TestSql.execute("DROP TABLE IF EXISTS public.theirs");
    }
  }

  @Test
  void aLoneSurrogateIsRejectedAndNotStoredAsAQuestionMark() throws Exception {
    Path samples =
        Files.writeString(
            dir.resolve("samples"),
            """
            {"name": "\\ud83d\\ude00", "tags": []}
            {"name": "\\ud83d", "tags": []}
            {"name": "a", "tags": ["\\ude00"]}
            {"name": "cut off
            """);
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 1k/s, producers: 1, topics: {t: {partitions: 1, samples: %s}}}
            groups: {g: {sink: {mode: sql, setup: 'CREATE TABLE t (name text, tags text)', statement: 'INSERT INTO t VALUES (:name, :tags)'}}}
            phases: [{backlog: {until: 40}}, {recovery: {budget: 1m}}]
            expect: [rejected <= 30]
            """
                .formatted(samples));
    Lagdrill.run("run", drill, "--yes", "--keep", "--out", dir.resolve("run")).exits(0);
    String schema = new RunDirectory(dir.resolve("run")).read().header().names().schema();
    assertThat(TestSql.number("SELECT count(*) FROM %s.t".formatted(schema))).isEqualTo(10);
    assertThat(TestSql.number("SELECT count(*) FROM %s.t WHERE name = '😀'".formatted(schema)))
        .isEqualTo(10);
    assertThat(
            TestSql.number(
                "SELECT count(*) FROM %s.g_receipts WHERE rejection LIKE '%%lone surrogate%%'"
                    .formatted(schema)))
        .isEqualTo(20);
    Lagdrill.run("clean", dir.resolve("run")).exits(0);
  }
}
