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
  private static final long POLL_MILLIS = 50;
  private static final String PREFIX = "ctl-";
  private static final Duration SEND_TIMEOUT = Duration.ofSeconds(10);

  /** Sends a request, and returns whether the run took it in time. */
  public boolean send(ControlRequest request) throws InterruptedException {
    Path file =
        directory.path().resolve(PREFIX + System.currentTimeMillis() + "-" + UUID.randomUUID());
    RunDirectory.replaceWithoutSync(file, Json.write(request));
    long deadline = System.nanoTime() + SEND_TIMEOUT.toNanos();
    while (Files.exists(file) && System.nanoTime() < deadline) {
      Thread.sleep(20);
    }
    return !file.toFile().delete();
  }

  /**
   * Passes requests on, oldest first, until the result is closed. The first poll runs on the
   * caller's thread. Later polls run on a thread of their own, because the disk may be slow.
   */
  public Subscription listen(Consumer<ControlRequest> receiver) {
    // Requests that are this old were left by a sender that died while it waited.
    long oldest = System.currentTimeMillis() - 2 * SEND_TIMEOUT.toMillis();
    take(file -> file.toFile().lastModified() < oldest);
    Runnable poll = () -> take(file -> true).forEach(receiver);
    poll.run();
    ScheduledExecutorService thread = DaemonThreads.newExecutor("mailbox");
    ScheduledFuture<?> _ =
        thread.scheduleWithFixedDelay(poll, POLL_MILLIS, POLL_MILLIS, MILLISECONDS);
    return () -> DaemonThreads.shutDownAndAwait(thread, Duration.ZERO);
  }

  /** Closing this stops the polling for requests. */
  public interface Subscription extends AutoCloseable {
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
