package io.lagdrill.runtime.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.Json;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.mask.ShapeCipher;
import java.nio.charset.StandardCharsets;
import java.security.KeyPair;
import java.util.Base64;
import org.junit.jupiter.api.Test;

class SealedSecretTest {
  @Test
  void onlyTheWorkerThatItWasSealedForCanReadIt() {
    Secret secret = ShapeCipher.newSecret();
    KeyPair worker = SealedSecret.newKeys();
    SealedSecret sealed = SealedSecret.of(secret, SealedSecret.publicKeyOf(worker));
    assertThat(sealed.open(worker)).isEqualTo(secret);
    assertThat(sealed.open(SealedSecret.newKeys())).isNotEqualTo(secret);
    assertThat(
            Json.write(sealed)
                + new String(
                    Base64.getDecoder().decode(sealed.ciphertext()), StandardCharsets.ISO_8859_1))
        .doesNotContain(secret.reveal());
  }
}
