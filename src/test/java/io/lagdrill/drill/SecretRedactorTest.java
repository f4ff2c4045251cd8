package io.lagdrill.drill;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretRedactorTest {
  private static final String DRILL =
      """
      name: secrets
      kafka: {bootstrap: 'kafka:9092'}
      workload: {rate: 1k/s, topics: {t: {}}}
      groups: {g: {sink: {mode: none}}}
      phases: [{steady: {for: 1m}}]
      """;

  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://host:9100/metrics?token=Zq81xKw7",
        "http://host:9100/metrics?collect[]=cpu&sig=Zq81xKw7",
        "http://host:9100/metrics?Zq81xKw7",
        "https://Zq81xKw7@host/metrics",
        "https://Zq81xKw7:@host/metrics",
        "https://sre:Zq81xKw7@host",
        "https://sre:a/Zq81xKw7@host",
        "https://host/metrics#Zq81xKw7",
        "https://host/metrics;key=Zq81xKw7"
      })
  void oneRuleHoldsForAUrlWhereverItStands(String url) throws IOException {
    assertThat(SecretRedactor.redact("Location:" + url + ": refused", List.of()))
        .doesNotContain("Zq81xKw7")
        .endsWith(": refused");
    for (String place :
        List.of(
            "metrics: {node_exporters: ['%s']}",
            "metrics: {prometheus: {url: '%s'}}",
            "faults: [{during: steady, do: command, command: [sh, -c, 'curl %s'], undo: [a]}]",
            "postgres: {url: sandbox, user: 'see %s'}")) {
      Path file = Files.writeString(dir.resolve("drill.yaml"), DRILL + place.formatted(url));
      assertThat(Lagdrill.run("validate", "--print", file).exits(0).out())
          .as(place)
          .doesNotContain("Zq81xKw7");
      Lagdrill.Result manifests = Lagdrill.run("kubernetes", file).exits(2);
      assertThat(manifests.out() + manifests.err())
          .as(place)
          .contains("holds a secret")
          .doesNotContain("Zq81xKw7");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://host:9100/metrics?collect[]=cpu",
        "postgresql://app@db/shop?sslmode=require",
        "(see http://host/a)."
      })
  void aUrlWithoutASecretStaysAsItIs(String text) {
    assertThat(SecretRedactor.redact(text, List.of())).isEqualTo(text);
  }
}
