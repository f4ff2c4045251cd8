package io.lagdrill.infra.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.KafkaSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaAccessTest {
  private static final String PLAIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required ";

  @TempDir Path dir;

  private static KafkaAccess access(Path file, Map<String, String> properties) {
    return KafkaAccess.of(
        new KafkaSpec("127.0.0.1:1", file, properties, null, null, null, null), "127.0.0.1:1");
  }

  @Test
  void theDrillWinsOverAFileSavedOnWindows() throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("client.properties"),
            "\uFEFF"
                + String.join(
                    "\r\n",
                    "security.protocol=SSL",
                    "bootstrap.servers=other:1",
                    "client.rack=a",
                    "ssl.key.password=clé"));
    assertThat(access(file, Map.of("client.rack", "b")).workloadSettings())
        .isEqualTo(
            Map.of(
                "security.protocol", "SSL",
                "bootstrap.servers", "127.0.0.1:1",
                "client.rack", "b",
                "ssl.key.password", "clé"));
  }

  @Test
  void aMissingFileIsNamed() {
    assertThatThrownBy(() -> access(dir.resolve("nope"), Map.of()))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("there is no file " + dir.resolve("nope"));
  }

  @Test
  void findsTheSecretsInsideAJaasLine() {
    Map<String, String> properties =
        Map.of(
            "sasl.jaas.config",
                PLAIN + "username=\"ann\" password=\"a\\\"b c\" clientSecret='xyz';",
            "ssl.truststore.password", "store",
            "ssl.truststore.location", "/trust");
    assertThat(access(null, properties).secrets())
        .contains("a\"b c", "xyz", "store")
        .doesNotContain("ann", "/trust");
  }

  @Test
  void harmlessSettingsAreNoSecrets() {
    Map<String, String> properties =
        Map.of("ssl.keystore.type", "PKCS12", "sasl.oauthbearer.sub.claim.name", "sub");
    assertThat(access(null, properties).secrets()).isEmpty();
  }

  @Test
  void aBrokenJaasLineIsNotQuoted() {
    Map<String, String> properties =
        Map.of(
            "security.protocol", "SASL_PLAINTEXT",
            "sasl.mechanism", "PLAIN",
            "sasl.jaas.config", PLAIN + "username=\"ann\" password=\"ab\"hunter\";");
    assertThatThrownBy(() -> access(null, properties).admin())
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("sasl.jaas.config is not of the form")
        .hasMessageNotContaining("hunter");
  }

  @Test
  void onlyTheConnectionSettingsOfAFileReachAClient() throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("app.properties"),
            """
            security.protocol=SASL_SSL
            client.dns.lookup=use_all_dns_ips
            group.id=orders-service
            enable.idempotence=false
            session.timeout.ms=45000
            schema.registry.url=http://registry
            """);
    KafkaAccess kafka = access(file, Map.of("linger.ms", "7"));
    assertThat(kafka.settings())
        .containsOnlyKeys("bootstrap.servers", "security.protocol", "client.dns.lookup");
    assertThat(kafka.workloadSettings()).hasSize(4).containsEntry("linger.ms", "7");
    assertThat(kafka.ignoredSettings())
        .get()
        .asString()
        .endsWith("enable.idempotence, group.id, schema.registry.url, session.timeout.ms");
  }

  @Test
  void aLoginHandlerOfTheTeamsKeepsItsOwnSettings() throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("oauth.properties"),
            "sasl.login.callback.handler.class=a.B\noauth.client.id=drill\ngroup.id=theirs\n");
    assertThat(access(file, Map.of()).settings())
        .containsKey("oauth.client.id")
        .doesNotContainKey("group.id");
  }
}
