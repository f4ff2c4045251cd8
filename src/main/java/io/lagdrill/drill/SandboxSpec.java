package io.lagdrill.drill;

/** The {@code sandbox} section. */
public record SandboxSpec(
    @Setting(least = "1", most = "9", or = "1", value = "Kafka brokers to start.") int brokers,
    @Setting(
            or = "auto",
            value = "`auto` prefers the machine's own PostgreSQL; `bundled` takes the jar's.")
        Programs postgres) {

  /** Whose PostgreSQL programs run. */
  public enum Programs {
    AUTO,
    BUNDLED
  }
}
