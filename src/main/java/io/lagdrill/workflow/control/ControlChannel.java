package io.lagdrill.workflow.control;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.core.DaemonThreads;
import io.lagdrill.core.Json;
import io.lagdrill.journal.RunDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/**
 * Carries requests from `ctl` to a live run as files in its directory, so that only someone who can
 * write there can steer. Deleting the file claims the request, so the run and a sender that gave up
 * never both act on it.
 */
public record ControlChannel(RunDirectory directory) {
  private static final Logger LOG = Logger.getLogger(ControlChannel.class.getName());
  private static final long LOOK_MILLIS = 50;
  private static final String PREFIX = "ctl-";
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** Says whether the run took it. */
  public boolean send(ControlRequest request) throws InterruptedException {
    Path file =
        directory.path().resolve(PREFIX + System.currentTimeMillis() + "-" + UUID.randomUUID());
    RunDirectory.publish(file, Json.write(request));
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (Files.exists(file) && System.nanoTime() < deadline) {
      Thread.sleep(20);
    }
    return !file.toFile().delete();
  }

  /**
   * Passes requests on, oldest first, until the result is closed. After the first look that is done
   * on a thread of its own, since the disk may be slow.
   */
  public Listening listen(Consumer<ControlRequest> taker) {
    // These were left by a sender that died waiting.
    long oldest = System.currentTimeMillis() - 2 * PATIENCE.toMillis();
    take(file -> file.toFile().lastModified() < oldest);
    Runnable look = () -> take(file -> true).forEach(taker);
    look.run();
    ScheduledExecutorService thread = DaemonThreads.single("mailbox");
    ScheduledFuture<?> unused =
        thread.scheduleWithFixedDelay(look, LOOK_MILLIS, LOOK_MILLIS, MILLISECONDS);
    return () -> DaemonThreads.finish(thread, Duration.ZERO);
  }

  /** Stops taking requests when it is closed. */
  public interface Listening extends AutoCloseable {
    @Override
    void close();
  }

  private List<ControlRequest> take(Predicate<Path> chosen) {
    List<ControlRequest> requests = new ArrayList<>();
    try (Stream<Path> files = Files.list(directory.path())) {
      for (Path file :
          files
              .filter(path -> path.getFileName().toString().startsWith(PREFIX))
              .filter(chosen)
              .sorted()
              .toList()) {
        String json = Files.readString(file);
        if (Files.deleteIfExists(file)) {
          requests.add(Json.read(json, ControlRequest.class));
        }
      }
    } catch (IOException | UncheckedIOException e) {
      LOG.log(Level.WARNING, "cannot read a request", e);
    }
    return requests;
  }
}
