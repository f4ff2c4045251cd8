package io.lagdrill.drill;

/** The {@code sandbox} section, which configures the servers that lagdrill starts itself. */
public record SandboxSpec(
    @Setting(min = "1", max = "9", defaultValue = "1", value = "Kafka brokers to start.")
        int brokers,
    @Setting(
            defaultValue = "auto",
            value = "`auto` prefers the machine's own PostgreSQL; `bundled` takes the jar's.")
        Programs postgres) {

  /** The choice of PostgreSQL binaries. */
  public enum Programs {
    AUTO,
    BUNDLED
  }
}
