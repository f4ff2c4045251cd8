package io.lagdrill.infra.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.core.error.UsageException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresUrlTest {
  @Test
  void anyPasswordSurvivesPercentEncodingInBothForms() {
    Random random = new Random(7);
    String alphabet = "aZ9 +%@:/?&=#'\"\\é漢";
    for (int round = 0; round < 500; round++) {
      StringBuilder password = new StringBuilder();
      random
          .ints(1 + random.nextInt(12), 0, alphabet.length())
          .forEach(i -> password.append(alphabet.charAt(i)));
      String encoded = URLEncoder.encode(password.toString(), UTF_8);
      for (String url :
          List.of(
              "postgres://me:" + encoded.replace("+", "%20") + "@db:5432/shop",
              "jdbc:postgresql://db:5432/shop?user=me&password=" + encoded)) {
        PostgresUrl parsed = PostgresUrl.parse(url);
        assertThat(parsed.settings())
            .isEqualTo(Map.of("user", "me", "password", password.toString()));
        assertThat(parsed.secrets()).contains(password.toString());
        assertThat(parsed).hasToString("db:5432/shop");
      }
    }
  }

  @Test
  void acceptsLibpqsSyntaxAndParameterNames() {
    PostgresUrl url =
        PostgresUrl.parse(
            " postgresql://me@corp:p@ss+1@[::1]:5433,db_2/my%20db?sslmode=require&connect_timeout=3"
                + "&target_session_attrs=read-write\n");
    assertThat(url).hasToString("[::1]:5433,db_2/my db");
    assertThat(url.settings())
        .isEqualTo(
            Map.of(
                "user", "me@corp",
                "password", "p@ss+1",
                "sslmode", "require",
                "connectTimeout", "3",
                "targetServerType", "primary"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgresql://me:hunter/2@db/shop",
        "postgresql://me:123/hunter@db/shop",
        "postgresql://me:123?hunter@db/shop",
        "postgresql://me:hunter%2@db/shop",
        "mysql://me:hunter@db/shop",
        "host=db password=hunter",
        "postgresql://me:hunter@db/shop?ssl_mode=require"
      })
  void aBadUrlIsRefusedWithoutBeingQuoted(String url) {
    assertThatThrownBy(() -> PostgresUrl.parse(url))
        .isInstanceOf(UsageException.class)
        .hasMessageStartingWith("postgres.url")
        .hasMessageNotContaining("hunter");
  }
}
