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

/** An exclusive lock on a run directory. The operating system releases it if its holder dies. */
public final class RunLock implements AutoCloseable {
  public static final String FILE = ".lock";

  /**
   * The lock files that this process holds. They must not be opened again, because closing any
   * channel to a file releases the process's lock on it.
   */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path file;
  private final FileChannel channel;

  private RunLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  public static RunLock take(RunDirectory directory) {
    return tryTake(directory)
        .orElseThrow(() ->
            new UsageException(
                "another lagdrill process is using "
                    + directory.path()
                    + "; wait for it, or stop it with `lagdrill ctl RUN abort`"));
  }

  /** Returns whether any process has ever locked the directory. */
  public static boolean wasTaken(RunDirectory directory) {
    return Files.exists(directory.path().resolve(FILE));
  }

  /** Takes the lock, or returns empty if it is already held. */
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
