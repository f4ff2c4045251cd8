package io.lagdrill.drill;

import io.lagdrill.unit.Share;
import org.jspecify.annotations.Nullable;

/** The {@code forecast} section. */
public record ForecastSpec(
    @Setting(or = "0%", value = "Growth of traffic to plan for.") Share growth,
    @Setting("The cluster that the figures are carried over to.") @Nullable Production production) {

  /** Production, measured in this rig's brokers. */
  public record Production(
      @Setting(least = "1", value = "Its brokers.") int brokers,
      @Setting(
              least = "0.01",
              or = "1",
              value = "How many of this rig's brokers one of them is worth.")
          double relativeSize) {}
}
