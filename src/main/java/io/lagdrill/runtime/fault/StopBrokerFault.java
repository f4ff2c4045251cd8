package io.lagdrill.runtime.fault;

import io.lagdrill.infra.sandbox.Sandbox;

/** Stops one of the sandbox's brokers with a controlled shutdown. */
final class StopBrokerFault extends ServerOutage {
  StopBrokerFault(FaultContext context) {
    super(context);
  }

  @Override
  public String describe() {
    return "broker " + context.brokerId() + " is stopped";
  }

  @Override
  void stop(Sandbox sandbox) {
    sandbox.stopBroker(context.brokerId());
  }

  @Override
  void restart(Sandbox sandbox) {
    sandbox.startBroker(context.brokerId());
  }
}
