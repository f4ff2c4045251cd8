package io.lagdrill.drill;

import io.lagdrill.core.unit.Share;
import org.jspecify.annotations.Nullable;

/** The {@code forecast} section. */
public record ForecastSpec(
    @Setting(defaultValue = "0%", value = "Growth of traffic to plan for.") Share growth,
    @Setting("The cluster that the figures are carried over to.") @Nullable Production production) {

  /** Production, measured in this rig's brokers. */
  public record Production(
      @Setting(min = "1", value = "Its brokers.") int brokers,
      @Setting(
              min = "0.01",
              defaultValue = "1",
              value = "How many of this rig's brokers one of them is worth.")
          double relativeSize) {}
}
