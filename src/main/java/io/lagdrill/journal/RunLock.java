package io.lagdrill.journal;

import io.lagdrill.core.error.UsageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The right to write to a run directory. The system takes it back when its holder dies. */
public final class RunLock implements AutoCloseable {
  public static final String FILE = ".lock";

  /** Closing any channel to a file drops a process's lock on it, so a held one is never opened. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path file;
  private final FileChannel channel;

  private RunLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  public static RunLock take(RunDirectory directory) {
    return tryTake(directory)
        .orElseThrow(
            () ->
                new UsageException(
                    "another lagdrill is at work on "
                        + directory.path()
                        + "; wait for it, or stop it with `lagdrill ctl RUN abort`"));
  }

  /** Whether a process has ever taken it. */
  public static boolean wasTaken(RunDirectory directory) {
    return Files.exists(directory.path().resolve(FILE));
  }

  /** Empty while another holds it. */
  public static Optional<RunLock> tryTake(RunDirectory directory) {
    try {
      Path file = directory.path().toRealPath().resolve(FILE);
      if (!HELD.add(file)) {
        return Optional.empty();
      }
      RunLock lock = null;
      try {
        FileChannel channel =
            FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() == null) {
          channel.close();
        } else {
          lock = new RunLock(file, channel);
        }
      } finally {
        if (lock == null) {
          HELD.remove(file);
        }
      }
      return Optional.ofNullable(lock);
    } catch (IOException e) {
      throw new UsageException(
          "cannot write to "
              + directory.path()
              + ": "
              + e.getClass().getSimpleName()
              + ", "
              + e.getMessage(),
          e);
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      HELD.remove(file);
    }
  }
}
