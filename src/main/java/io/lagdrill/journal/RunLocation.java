package io.lagdrill.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.core.error.DrillException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Where a run directory was when a process drilled from it. A copy has another location, and a lock
 * of its own, which says nothing about that process.
 *
 * @param inode of the directory, which tells a copy at the same path on another machine apart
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

  /** A name that is fit for a Kafka client, and does not give the path away. */
  public String clientId() {
    return "lagdrill-" + UUID.nameUUIDFromBytes((inode + path).getBytes(UTF_8));
  }
}
