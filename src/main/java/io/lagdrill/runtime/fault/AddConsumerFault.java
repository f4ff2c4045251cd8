package io.lagdrill.runtime.fault;

/** Adds a consumer to a group, which forces a rebalance when it joins and when it leaves. */
final class AddConsumerFault extends ConsumerFault {
  AddConsumerFault(FaultContext context) {
    super(context, 1);
  }

  @Override
  public String describe() {
    return "another consumer joins " + group;
  }
}
