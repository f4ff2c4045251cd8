package io.lagdrill.runtime.fault;

import io.lagdrill.infra.sandbox.Sandbox;

/** Kills the sandbox's Postgres with SIGKILL. */
final class KillPostgresFault extends ServerOutage {
  KillPostgresFault(FaultContext context) {
    super(context);
  }

  @Override
  public String describe() {
    return "Postgres is killed";
  }

  @Override
  void stop(Sandbox sandbox) {
    sandbox.killPostgres();
  }

  @Override
  void restart(Sandbox sandbox) {
    sandbox.startPostgres();
  }
}
