package io.lagdrill.runtime.fault;

import io.lagdrill.infra.sandbox.Sandbox;

/**
 * A fault that takes one of the sandbox's servers down. A later process has nothing to undo,
 * because a sandbox starts all its servers when it starts.
 */
abstract class ServerOutage implements FaultAction {
  final FaultContext context;
  private boolean down;

  ServerOutage(FaultContext context) {
    this.context = context;
  }

  abstract void stop(Sandbox sandbox);

  abstract void restart(Sandbox sandbox);

  @Override
  public final void begin() {
    Sandbox sandbox = context.sandbox();
    down = true;
    stop(sandbox);
  }

  @Override
  public final void undo() {
    if (down) {
      restart(context.sandbox());
    }
  }
}
