package io.lagdrill.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.core.error.DrillException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Where a run directory was when a process ran the drill from it. A copy has another location and
 * its own lock, so a free lock in a copy does not show that the run has stopped.
 *
 * @param inode the directory's inode, which distinguishes a copy at the same path on another
 *     machine
 */
public record RunLocation(String path, String inode) {

  public static RunLocation of(RunDirectory directory) {
    try {
      Path real = directory.path().toRealPath();
      boolean unix = real.getFileSystem().supportedFileAttributeViews().contains("unix");
      return new RunLocation(
          real.toString(), unix ? String.valueOf(Files.getAttribute(real, "unix:ino")) : "");
    } catch (IOException e) {
      throw new DrillException("cannot read " + directory.path(), e);
    }
  }

  /** Returns a Kafka client id that identifies this location without revealing the path. */
  public String clientId() {
    return "lagdrill-" + UUID.nameUUIDFromBytes((inode + path).getBytes(UTF_8));
  }
}
