package io.lagdrill.drill;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.Seconds;
import java.time.Duration;

/** The {@code sandbox} section, which configures the servers that lagdrill starts itself. */
public record SandboxSpec(
    @Setting(min = "1", max = "9", defaultValue = "1", value = "Kafka brokers to start.")
        int brokers,
    @Setting(
            defaultValue = "auto",
            value = "`auto` prefers the machine's own PostgreSQL; `bundled` takes the jar's.")
        Programs postgres,
    @Setting(
            min = "1MB",
            defaultValue = DEFAULT_BUFFERS,
            value =
                "The memory of its Postgres. A small one shows what happens when indexes outgrow"
                    + " it.")
        Bytes sharedBuffers,
    @Setting(
            min = "30s",
            max = "24h",
            defaultValue = DEFAULT_CHECKPOINTS,
            value =
                "The time between its Postgres's checkpoints. A short one lets a short drill see"
                    + " some.")
        Duration checkpointTimeout) {
  private static final String DEFAULT_BUFFERS = "512MB";
  private static final String DEFAULT_CHECKPOINTS = "15m";

  public SandboxSpec(int brokers, Programs postgres) {
    this(brokers, postgres, Bytes.parse(DEFAULT_BUFFERS), Seconds.parse(DEFAULT_CHECKPOINTS));
  }

  /** The choice of PostgreSQL binaries. */
  public enum Programs {
    AUTO,
    BUNDLED
  }
}
