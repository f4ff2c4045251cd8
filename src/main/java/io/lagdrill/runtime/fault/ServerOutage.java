package io.lagdrill.runtime.fault;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.FaultKind;
import io.lagdrill.infra.sandbox.Sandbox;
import org.jspecify.annotations.Nullable;

/** Takes one of the sandbox's servers away. A sandbox that starts again starts all of them. */
final class ServerOutage implements FaultAction {
  private final FaultKind kind;
  private final @Nullable Sandbox sandbox;
  private final String broker;
  private boolean down;

  ServerOutage(FaultKind kind, @Nullable Sandbox sandbox, String broker) {
    this.kind = kind;
    this.sandbox = sandbox;
    this.broker = broker;
  }

  @Override
  public String describe() {
    return switch (kind) {
      case STOP_BROKER -> "broker " + broker + " is stopped";
      case KILL_BROKER -> "broker " + broker + " is killed";
      default -> "Postgres is killed";
    };
  }

  @Override
  public void begin() {
    Sandbox servers = requireNonNull(sandbox);
    down = true;
    switch (kind) {
      case STOP_BROKER -> servers.stopBroker(Integer.parseInt(broker));
      case KILL_BROKER -> servers.killBroker(Integer.parseInt(broker));
      default -> servers.killPostgres();
    }
  }

  @Override
  public void undo() {
    if (down && kind == FaultKind.KILL_POSTGRES) {
      requireNonNull(sandbox).startPostgres();
    } else if (down) {
      requireNonNull(sandbox).startBroker(Integer.parseInt(broker));
    }
  }
}
