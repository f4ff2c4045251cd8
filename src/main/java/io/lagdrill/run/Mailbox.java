package io.lagdrill.run;

import io.lagdrill.journal.RunDirectory;
import io.lagdrill.protocol.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/**
 * Carries requests from `ctl` to a live run as files in its directory, so that only someone who can
 * write there can steer. Whoever deletes a request, the run or a sender that gave up, has it.
 */
public record Mailbox(RunDirectory directory) {
  private static final Logger LOG = Logger.getLogger(Mailbox.class.getName());
  private static final String PREFIX = "ctl-";
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** Says whether the run took it. */
  public boolean send(Request request) throws InterruptedException {
    Path file =
        directory.path().resolve(PREFIX + System.currentTimeMillis() + "-" + UUID.randomUUID());
    RunDirectory.replace(file, Json.write(request));
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (Files.exists(file) && System.nanoTime() < deadline) {
      Thread.sleep(20);
    }
    return !file.toFile().delete();
  }

  /** Drops what was left by a sender that died waiting. */
  void dropAbandoned() {
    long oldest = System.currentTimeMillis() - 2 * PATIENCE.toMillis();
    take(file -> file.toFile().lastModified() < oldest);
  }

  /** The requests that have come, oldest first. */
  List<Request> take() {
    return take(file -> true);
  }

  private List<Request> take(Predicate<Path> chosen) {
    List<Request> requests = new ArrayList<>();
    try (Stream<Path> files = Files.list(directory.path())) {
      for (Path file :
          files
              .filter(path -> path.getFileName().toString().startsWith(PREFIX))
              .filter(chosen)
              .sorted()
              .toList()) {
        String json = Files.readString(file);
        if (Files.deleteIfExists(file)) {
          requests.add(Json.read(json, Request.class));
        }
      }
    } catch (IOException e) {
      LOG.log(Level.WARNING, "cannot read a request", e);
    }
    return requests;
  }
}
