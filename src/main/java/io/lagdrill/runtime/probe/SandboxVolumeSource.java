package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the free space of the volume that holds the sandbox's data. */
record SandboxVolumeSource(Path dir, Duration maxAge) implements SignalSource {
  static List<SignalSource> discover(DiscoveryContext context) {
    Path dir = context.servers().sandboxDir();
    return dir == null ? List.of() : List.of(new SandboxVolumeSource(dir, context.maxAge()));
  }

  @Override
  public Map<String, Reading> read(double elapsed) throws IOException {
    double freeBytes = (double) Files.getFileStore(dir).getUsableSpace();
    return Map.of(Gauge.SANDBOX_FREE.key(), Reading.at(freeBytes, elapsed));
  }

  @Override
  public String name() {
    return "the sandbox's volume";
  }

  @Override
  public Set<String> signals() {
    return Set.of(Gauge.SANDBOX_FREE.key());
  }
}
