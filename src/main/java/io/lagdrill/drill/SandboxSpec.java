package io.lagdrill.drill;

/** The {@code sandbox} section. */
public record SandboxSpec(
    @Setting(min = "1", max = "9", defaultValue = "1", value = "Kafka brokers to start.")
        int brokers,
    @Setting(
            defaultValue = "auto",
            value = "`auto` prefers the machine's own PostgreSQL; `bundled` takes the jar's.")
        Programs postgres) {

  /** Whose PostgreSQL programs run. */
  public enum Programs {
    AUTO,
    BUNDLED
  }
}
