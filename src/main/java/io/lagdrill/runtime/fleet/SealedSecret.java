package io.lagdrill.runtime.fleet;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Secret;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.KEM;
import javax.crypto.SecretKey;

/**
 * The mask's secret, encrypted for one worker. It travels on the control topic, beside the masked
 * messages, so nobody who reads that cluster may be able to use it.
 *
 * @param encapsulation the X25519 key encapsulation, from which the worker derives a one-time pad
 * @param ciphertext the secret under that pad, in Base64
 */
record SealedSecret(String encapsulation, String ciphertext) {
  private static final String CURVE = "X25519";

  /**
   * Returns a worker's keys. The public one goes to the coordinator as {@link #publicKeyOf} spells
   * it.
   */
  static KeyPair newKeys() {
    try {
      return KeyPairGenerator.getInstance(CURVE).generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static String publicKeyOf(KeyPair keys) {
    return Base64.getEncoder().encodeToString(keys.getPublic().getEncoded());
  }

  /** Seals a secret of up to 32 bytes. */
  static SealedSecret of(Secret secret, String publicKey) {
    try {
      KEM.Encapsulated pad =
          KEM.getInstance("DHKEM")
              .newEncapsulator(
                  KeyFactory.getInstance(CURVE)
                      .generatePublic(
                          new X509EncodedKeySpec(Base64.getDecoder().decode(publicKey))))
              .encapsulate();
      return new SealedSecret(
          Base64.getEncoder().encodeToString(pad.encapsulation()),
          Base64.getEncoder()
              .encodeToString(xor(secret.reveal().getBytes(StandardCharsets.UTF_8), pad.key())));
    } catch (GeneralSecurityException e) {
      throw new DrillException("cannot seal the mask's secret for a worker", e);
    }
  }

  Secret open(KeyPair keys) {
    try {
      SecretKey pad =
          KEM.getInstance("DHKEM")
              .newDecapsulator(keys.getPrivate())
              .decapsulate(Base64.getDecoder().decode(encapsulation));
      return new Secret(
          new String(xor(Base64.getDecoder().decode(ciphertext), pad), StandardCharsets.UTF_8));
    } catch (GeneralSecurityException e) {
      throw new DrillException("cannot open the mask's secret", e);
    }
  }

  private static byte[] xor(byte[] text, SecretKey pad) {
    byte[] result = Arrays.copyOf(pad.getEncoded(), text.length);
    for (int i = 0; i < text.length; i++) {
      result[i] ^= text[i];
    }
    return result;
  }
}
