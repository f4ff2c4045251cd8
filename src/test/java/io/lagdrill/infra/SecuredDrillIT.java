package io.lagdrill.infra;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.Certificate;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RestrictedDatabase;
import io.lagdrill.testing.SecuredKafka;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs whole drills with the fewest permissions that a team may be given. */
class SecuredDrillIT {
  private static final String DRILL =
      """
      workload: {rate: 1k/s, sizes: 200B, topics: {orders: {partitions: 4}}}
      groups:
        billing: {consumers: 2}
        single: {sink: {mode: row}}
        warehouse: {sink: {mode: copy}}
      phases: [{backlog: {until: 1500, timeout: 3m}}, {recovery: {budget: 3m}}]
      """;

  @TempDir static Path home;
  private static SecuredKafka kafka;
  private static RestrictedDatabase tenant;
  private static Daemon pgBouncer;
  private static String pooledUrl;
  private static Path drill;

  @TempDir Path dir;

  @BeforeAll
  static void start() throws Exception {
    Certificate certificate = Certificate.create(home);
    tenant = new RestrictedDatabase();
    int port = Daemon.freePort();
    pgBouncer = tenant.pgBouncer(home, port, certificate);
    pooledUrl =
        tenant.url("127.0.0.1", port) + "?sslmode=verify-full&sslrootcert=" + certificate.pem();
    kafka = new SecuredKafka(home, certificate);
    Properties login = new Properties();
    login.putAll(kafka.asDrill(SecuredKafka.PASSWORD));
    try (Writer file = Files.newBufferedWriter(home.resolve("client.properties"))) {
      login.store(file, null);
    }
    drill =
        Files.writeString(
            home.resolve("drill.yaml"),
            """
            name: secured
            kafka: {bootstrap: '%s', properties_file: client.properties}
            postgres: {url: '${POSTGRES_URL}'}
            metrics: {jmx: {brokers: ['%s'], user: monitor, password: %s}}
            """
                    .formatted(kafka.scram, kafka.jmx, SecuredKafka.JMX_PASSWORD)
                + DRILL);
  }

  @AfterAll
  static void stop() throws Exception {
    for (AutoCloseable server : new AutoCloseable[] {kafka, pgBouncer, tenant}) {
      if (server != null) {
        server.close();
      }
    }
  }

  private static Lagdrill.Running start(Object... args) {
    return Lagdrill.start(Map.of("POSTGRES_URL", pooledUrl), args);
  }

  private static void assertCleanWithoutSecrets(ObservedRun run, Lagdrill.Result result)
      throws IOException {
    for (String group : List.of("billing", "single", "warehouse")) {
      assertThat(run.storedAll(group).stored()).isEqualTo(1500);
    }
    run.holdsNoneOf(
        result,
        SecuredKafka.PASSWORD,
        SecuredKafka.JMX_PASSWORD,
        RestrictedDatabase.PASSWORD,
        RestrictedDatabase.PASSWORD_IN_URL);
  }

  @Test
  void withAclsOverSaslSslAndThroughPgBouncerAsAUserWhoMayOnlyCreate() throws IOException {
    ObservedRun run = new ObservedRun(dir.resolve("run"));

    assertCleanWithoutSecrets(
        run, start("run", drill, "-y", "--keep", "--out", run.path()).finish().exits(0));

    assertCleanWithoutSecrets(run, start("audit", run.path()).finish().exits(0));
    assertThat(start("clean", run.path()).finish().exits(0).out()).contains("1 topic", "1 schema");
  }

  @Test
  @Tag("slow")
  void onWorkersWithPasswordsGivenOnTheCommandLine() throws IOException {
    List<Object> common =
        List.of(
            drill,
            "--set=workers=1",
            "--set=kafka.properties.sasl.jaas.config="
                + kafka.asDrill(SecuredKafka.PASSWORD).get("sasl.jaas.config"),
            "--set=postgres.url="
                + tenant.url().replace(":" + RestrictedDatabase.PASSWORD_IN_URL, ""),
            "--set=postgres.password=" + RestrictedDatabase.PASSWORD);
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    Lagdrill.Running worker = start(Stream.concat(Stream.of("worker"), common.stream()).toArray());

    Lagdrill.Result result =
        start(Stream.concat(Stream.of("run", "-y", "--out", run.path()), common.stream()).toArray())
            .finish()
            .exits(0);

    assertCleanWithoutSecrets(run, result);
    assertCleanWithoutSecrets(run, worker.finish().exits(0));
    assertThat(run.record().cleaned()).as(result.err()).isTrue();
  }

  @Test
  void aWrongPasswordIsOneLineThatDoesNotQuoteIt() {
    for (String setting :
        List.of(
            "kafka.properties.sasl.jaas.config="
                + kafka.asDrill("wrong-4471").get("sasl.jaas.config"),
            "postgres.url="
                + pooledUrl.replace(RestrictedDatabase.PASSWORD_IN_URL, "wrong-4471"))) {
      Lagdrill.Result result =
          start("run", drill, "-y", "--out", dir.resolve("run"), "--set", setting)
              .finish()
              .exits(2);
      assertThat(result.err()).hasLineCount(1).contains("rejected").doesNotContain("wrong-4471");
    }
  }
}
