package io.lagdrill.drill;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretDetectorTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "ssl.key.password",
        "ssl.keystore.key",
        "sasl.jaas.config",
        "sasl.oauthbearer.client.credentials.client.secret",
        "basic.auth.user.info",
        "oauth.refresh.TOKEN",
        "vendor.credentials"
      })
  void aNameThatEndsInASecretWordHoldsASecret(String name) {
    assertThat(SecretDetector.namesSecret(name)).isTrue();
    assertThat(SecretDetector.mentionsSecret(name)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ssl.keystore.type", "ssl.keymanager.algorithm", "key.serializer"})
  void anOrdinarySettingMentionsNoSecret(String name) {
    assertThat(SecretDetector.mentionsSecret(name)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sasl.oauthbearer.sub.claim.name", "sasl.oauthbearer.token.endpoint.url"})
  void aSettingAboutSecretsIsNotOne(String name) {
    assertThat(SecretDetector.namesSecret(name)).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          M required password="a\\"b c";             | a"b c
          M required password="a\\"b c";             | a\\"b c
          M required password=a&b;                   | a&b
          M required username="key:" password="xyz"; | xyz
          password=a&token=xyz                       | a
          password=a&token=xyz                       | xyz
          pwd: 'x y'                                 | x y
          Authorization: Bearer xyz                  | xyz
          see https://u:a%40b@host/                  | a@b
          """)
  void findsEachSpellingOfASecretInAText(String text, String secret) {
    assertThat(SecretDetector.secretsIn(text)).contains(secret);
  }
}
