package io.lagdrill.drill;

import io.lagdrill.core.unit.Share;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code forecast} section, which says how to extrapolate the capacity figures. */
public record ForecastSpec(
    @Setting(
            min = "1s",
            value =
                "An outage of the consumers. The report says first whether the pipeline survives"
                    + " it.")
        @Nullable Duration outage,
    @Setting(
            min = "1s",
            value =
                "The time that the business allows for catching up. Left out, the recovery's"
                    + " budget.")
        @Nullable Duration budget,
    @Setting(defaultValue = "0%", value = "Growth of traffic to plan for.") Share growth,
    @Setting("The cluster that the figures are carried over to.") @Nullable Production production) {

  /** The size of the production cluster, relative to the brokers that the drill ran on. */
  public record Production(
      @Setting(min = "1", value = "Its brokers.") int brokers,
      @Setting(
              min = "0.01",
              defaultValue = "1",
              value = "How many of this rig's brokers one of them is worth.")
          double relativeSize) {}
}
