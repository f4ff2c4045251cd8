package io.lagdrill.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;

/** A self-signed certificate for 127.0.0.1, as a PKCS12 store and as two PEM files. */
public record Certificate(Path store, Path pem, Path keyPem) {
  public static final String PASSWORD = "store-pw-5517";

  public static Certificate create(Path dir) throws IOException, GeneralSecurityException {
    Certificate files =
        new Certificate(
            dir.resolve("server.p12"), dir.resolve("server.crt"), dir.resolve("server.key"));
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-alias",
                "server",
                "-keyalg",
                "EC",
                "-dname",
                "CN=server",
                "-ext",
                "SAN=ip:127.0.0.1",
                "-storepass",
                PASSWORD,
                "-keystore",
                files.store().toString())
            .start();
    assertThat(keytool.onExit().join().exitValue()).isZero();
    KeyStore store = KeyStore.getInstance(files.store().toFile(), PASSWORD.toCharArray());
    write(files.pem(), "CERTIFICATE", store.getCertificate("server").getEncoded());
    write(
        files.keyPem(), "PRIVATE KEY", store.getKey("server", PASSWORD.toCharArray()).getEncoded());
    return files;
  }

  private static void write(Path file, String kind, byte[] der) throws IOException {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    Files.writeString(
        file, "-----BEGIN " + kind + "-----\n" + body + "\n-----END " + kind + "-----\n");
  }
}
