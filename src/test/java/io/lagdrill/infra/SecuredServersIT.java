package io.lagdrill.infra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.KafkaSpec;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.runtime.probe.EnvironmentProbe;
import io.lagdrill.testing.Certificate;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.RestrictedDatabase;
import io.lagdrill.testing.SecuredKafka;
import io.lagdrill.testing.TestProbes;
import io.lagdrill.testing.TestServers;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;

class SecuredServersIT {
  @TempDir static Path dir;
  private static Certificate certificate;
  private static SecuredKafka kafka;
  private static RestrictedDatabase tenant;

  @BeforeAll
  static void start() throws Exception {
    tenant = new RestrictedDatabase();
    certificate = Certificate.create(dir);
    kafka = new SecuredKafka(dir, certificate);
  }

  @AfterAll
  static void stop() throws SQLException {
    kafka.close();
    tenant.close();
  }

  private static KafkaAccess access(String bootstrap, Map<String, String> settings) {
    return KafkaAccess.of(
        new KafkaSpec(bootstrap, null, settings, null, null, null, null), bootstrap);
  }

  private static PostgresAccess postgres(String url) {
    return PostgresAccess.of(TestServers.PLAIN_POSTGRES, url);
  }

  private static void refuses(Runnable check, String cause) {
    assertThatThrownBy(check::run)
        .isInstanceOf(UsageException.class)
        .message()
        .contains(cause)
        .hasLineCount(1)
        .doesNotContain(
            "wrong-pw",
            SecuredKafka.PASSWORD,
            RestrictedDatabase.PASSWORD,
            RestrictedDatabase.PASSWORD_IN_URL);
  }

  @Test
  void kafkaTakesEachWayOfLoggingIn() {
    Map<String, String> mutual = kafka.tls("SSL");
    mutual.put("ssl.keystore.location", certificate.store().toString());
    mutual.put("ssl.keystore.password", Certificate.PASSWORD);
    for (KafkaAccess access :
        List.of(
            access(kafka.mutualTls, mutual),
            access(kafka.scram, kafka.asDrill(SecuredKafka.PASSWORD)),
            access(kafka.saslPlain, kafka.asGuest(SecuredKafka.PASSWORD)))) {
      access.check();
      try (Admin admin = access.admin()) {
        assertThat(KafkaAccess.await(admin.describeCluster().nodes(), "list the brokers"))
            .hasSize(1);
      }
    }
  }

  @Test
  void eachMistakeWithKafkaIsNamed() throws IOException {
    refuses(access(kafka.scram, kafka.asDrill("wrong-pw"))::check, "password was rejected");
    refuses(access(kafka.saslPlain, kafka.asGuest("wrong-pw"))::check, "password was rejected");
    refuses(access(kafka.mutualTls, Map.of("security.protocol", "SSL"))::check, "is not trusted");
    refuses(access(kafka.mutualTls, kafka.tls("SSL"))::check, "wants a client certificate");
    refuses(access(kafka.scram, Map.of())::check, "wants TLS, but security.protocol is PLAINTEXT");
    refuses(access(kafka.saslPlain, Map.of())::check, "wants a SASL login");
    refuses(access(kafka.saslPlain, kafka.tls("SSL"))::check, "wants plaintext");
    refuses(access("127.0.0.1:" + Daemon.freePort(), Map.of())::check, "check the host and port");
    String database = URI.create(tenant.url()).getAuthority().replaceFirst(".*@", "");
    refuses(access(database, Map.of())::check, "is not a Kafka broker");
    Map<String, String> noStore =
        Map.of("security.protocol", "SSL", "ssl.truststore.location", "/no/such.jks");
    refuses(access(kafka.mutualTls, noStore)::check, "/no/such.jks");
  }

  @Test
  void aMissingAclIsNamed() {
    try (Admin admin = access(kafka.saslPlain, kafka.asGuest(SecuredKafka.PASSWORD)).admin()) {
      KafkaFuture<Void> created =
          admin.createTopics(List.of(new NewTopic("lagdrill-x", 1, (short) 1))).all();
      refuses(
          () -> KafkaAccess.await(created, "create the topics"),
          "create the topics: this Kafka user lacks an ACL");
    }
  }

  @Test
  void eachMistakeWithPostgresIsNamed() throws IOException {
    refuses(
        postgres(tenant.url().replace(RestrictedDatabase.PASSWORD_IN_URL, "wrong-pw"))::check,
        "password was rejected");
    refuses(postgres(tenant.url() + "x")::check, "does not exist");
    refuses(postgres(tenant.url() + "?sslmode=require")::check, "does not support SSL");
    refuses(postgres(tenant.url("127.0.0.1", Daemon.freePort()))::check, "check the host and port");
    int jmx = URI.create("//" + kafka.jmx).getPort();
    refuses(postgres(tenant.url("127.0.0.1", jmx))::check, "is not Postgres");
    int port = Daemon.freePort();
    try (Daemon bouncer = tenant.pgBouncer(dir, port, certificate)) {
      String url = tenant.url("127.0.0.1", port);
      refuses(
          postgres(url + "?sslmode=verify-full&sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory")
              ::check,
          "is not trusted");
      refuses(
          postgres(url.replace(RestrictedDatabase.PASSWORD_IN_URL, "wrong-pw"))::check,
          "password was rejected");
    }
  }

  @Test
  void statementsAreNamedOnlyWhereNoPoolerIsInTheWay() throws Exception {
    try (Connection direct = postgres(tenant.url()).connect()) {
      assertThat(direct.unwrap(PGConnection.class).getPrepareThreshold()).isPositive();
    }
    int port = Daemon.freePort();
    PostgresAccess pooled =
        postgres(
            tenant.url("127.0.0.1", port)
                + "?sslmode=verify-full&sslrootcert="
                + certificate.pem());
    try (Daemon bouncer = tenant.pgBouncer(dir, port, certificate);
        Connection one = pooled.connect();
        Connection other = pooled.connect()) {
      for (int round = 0; round < 30; round++) {
        for (Connection connection : List.of(one, other)) {
          connection.setAutoCommit(false);
          try (PreparedStatement echo = connection.prepareStatement("select ?::int")) {
            echo.setInt(1, round);
            ResultSet row = echo.executeQuery();
            row.next();
            assertThat(row.getInt(1)).isEqualTo(round);
          }
          connection.commit();
        }
      }
    }
  }

  @Test
  void aForbiddenCallCostsOnlyItsSignalsAndJmxGivesOthers() {
    Servers servers =
        new Servers(access(kafka.scram, kafka.asDrill(SecuredKafka.PASSWORD)), null, null);
    String drill =
        "kafka: {bootstrap: '%s'}\nmetrics: {jmx: {brokers: ['%s'], user: monitor, password: %s}}";
    try (TestProbes probing =
        new TestProbes(
            servers, drill.formatted(kafka.scram, kafka.jmx, SecuredKafka.JMX_PASSWORD))) {
      assertThat(EnvironmentProbe.read(servers, probing.names, probing.sources).kafka())
          .satisfies(rig -> assertThat(rig.openFilesLimit()).isPositive())
          .satisfies(rig -> assertThat(rig.diskBytes()).isNull());
      assertThat(probing.problems()).singleElement().asString().contains("lacks an ACL");
      assertThat(probing.poller().signals())
          .containsExactlyInAnyOrder(
              "broker.offline",
              "broker.under_replicated",
              "broker.cpu",
              "broker.swap",
              "broker.connections",
              "broker.net_in",
              "broker.net_out");
      probing.awaitBetween("broker.offline", 0, 0);
      probing.awaitBetween("broker.connections", 1, 50);
      probing.awaitBetween("broker.cpu", 0.001, 1);
      probing.awaitBetween("broker.net_in", 0, 0);
    }
    try (TestProbes probing =
        new TestProbes(servers, drill.formatted(kafka.scram, kafka.jmx, "wrong-pw"))) {
      assertThat(probing.problems())
          .anyMatch(problem -> problem.matches("JMX at .*Invalid username or password"));
      assertThat(probing.poller().signals()).doesNotContain("broker.cpu");
    }
  }
}
