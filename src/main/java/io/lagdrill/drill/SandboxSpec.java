package io.lagdrill.drill;

import io.lagdrill.core.unit.Bytes;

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
        Bytes sharedBuffers) {
  private static final String DEFAULT_BUFFERS = "512MB";

  public SandboxSpec(int brokers, Programs postgres) {
    this(brokers, postgres, Bytes.parse(DEFAULT_BUFFERS));
  }

  /** The choice of PostgreSQL binaries. */
  public enum Programs {
    AUTO,
    BUNDLED
  }
}
