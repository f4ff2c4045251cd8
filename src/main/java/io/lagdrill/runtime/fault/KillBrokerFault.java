package io.lagdrill.runtime.fault;

import io.lagdrill.infra.sandbox.Sandbox;

/** Kills one of the sandbox's brokers with SIGKILL. */
final class KillBrokerFault extends ServerOutage {
  KillBrokerFault(FaultContext context) {
    super(context);
  }

  @Override
  public String describe() {
    return "broker " + context.brokerId() + " is killed";
  }

  @Override
  void stop(Sandbox sandbox) {
    sandbox.killBroker(context.brokerId());
  }

  @Override
  void restart(Sandbox sandbox) {
    sandbox.startBroker(context.brokerId());
  }
}
