package io.lagdrill.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;

/** A server that a test starts on loopback and kills when it is done. */
public final class Daemon implements AutoCloseable {
  private final Process process;

  private Daemon(Process process) {
    this.process = process;
  }

  /** The path of an installed program. Without it the test is skipped, or under CI fails. */
  public static String program(String... names) {
    for (String directory : (System.getenv("PATH") + ":/usr/sbin").split(":", -1)) {
      for (String name : names) {
        if (Files.isExecutable(Path.of(directory, name))) {
          return Path.of(directory, name).toString();
        }
      }
    }
    String missing = names[0] + " is not installed";
    if (System.getenv("CI") != null) {
      throw new AssertionError(missing);
    }
    return abort(missing);
  }

  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Runs it in a directory, where its output goes to a file, until the port takes connections. */
  public static Daemon start(Path dir, int port, String... command) throws IOException {
    Path log = dir.resolve(port + ".log");
    Process process =
        new ProcessBuilder(command)
            .directory(dir.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    Eventually.holds(
        () -> {
          if (process.isAlive()) {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
          }
        });
    assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
    return new Daemon(process);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
