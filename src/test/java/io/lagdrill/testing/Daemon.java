package io.lagdrill.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** A server that a test starts on loopback and kills when it is done. */
public final class Daemon implements AutoCloseable {
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger((int) ProcessHandle.current().pid());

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
    require(false, names[0] + " is not installed");
    return names[0];
  }

  /** Skips the test if something that it drives is missing, or under CI fails it. */
  public static void require(boolean present, String missing) {
    if (!present && System.getenv("CI") != null) {
      throw new AssertionError(missing);
    }
    if (!present) {
      abort(missing);
    }
  }

  /** Never the same twice, and below those that the sandbox and the system hand out. */
  public static int freePort() throws IOException {
    while (true) {
      int port = 10_000 + NEXT_PORT.getAndIncrement() % 2000;
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        // The next may be free.
      }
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
    Eventually.holds(() -> {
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
