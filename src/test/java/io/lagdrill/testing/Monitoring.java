package io.lagdrill.testing;

import io.lagdrill.core.DaemonThreads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** A real node_exporter and Prometheus, and something for them to see. */
public final class Monitoring {
  public static final String PASSWORD = "prom-pw-3090";
  private static final String PASSWORD_BCRYPT =
      "$2b$04$eP3Tr12ykspN3/3RffLMpO0Yeeegu18xaZ2OCXMvhuTuT7j8lDbdy";

  private Monitoring() {}

  public static Daemon exporter(Path dir, int port) throws IOException {
    return Daemon.start(
        dir,
        port,
        Daemon.program("prometheus-node-exporter", "node_exporter"),
        "--web.listen-address=127.0.0.1:" + port,
        "--collector.disable-defaults",
        "--collector.cpu",
        "--collector.meminfo",
        "--collector.diskstats",
        "--collector.filesystem",
        "--collector.netdev",
        "--collector.netstat",
        "--collector.time");
  }

  /**
   * Asks for the user {@code sre} and {@link #PASSWORD}. Further hosts are scraped as another job.
   */
  public static Daemon prometheus(Path dir, int port, int exporter, String... others)
      throws IOException {
    String program = Daemon.program("prometheus");
    Files.writeString(
        dir.resolve("prometheus.yml"),
        """
        global: {scrape_interval: 1s}
        scrape_configs:
          - {job_name: kafka, static_configs: [{targets: ["127.0.0.1:%d"]}]}
          - {job_name: others, static_configs: [{targets: [%s]}]}
        """
            .formatted(exporter, String.join(", ", others)));
    Files.writeString(
        dir.resolve("web.yml"), "basic_auth_users: {sre: '" + PASSWORD_BCRYPT + "'}\n");
    return Daemon.start(
        dir,
        port,
        program,
        "--config.file=prometheus.yml",
        "--web.config.file=web.yml",
        "--storage.tsdb.path=tsdb",
        "--web.listen-address=127.0.0.1:" + port);
  }

  /** Keeps the disk under a directory busy until it is closed. */
  public static AutoCloseable diskLoad(Path dir) {
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> load =
        CompletableFuture.runAsync(
            () -> {
              try (FileChannel file =
                  FileChannel.open(
                      dir.resolve("load"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                ByteBuffer block = ByteBuffer.allocateDirect(8 << 20);
                while (!done.get()) {
                  file.write(block.clear(), 0);
                  file.force(false);
                }
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            },
            DaemonThreads.oneForEachTask("disk load"));
    return () -> {
      done.set(true);
      load.get();
    };
  }
}
