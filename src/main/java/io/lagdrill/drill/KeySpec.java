package io.lagdrill.drill;

import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.Share;
import org.jspecify.annotations.Nullable;

/** A topic's {@code keys}. Without {@code zipf} or {@code hot}, all keys are equally likely. */
public record KeySpec(
    @Setting(min = "1", max = "1G", value = "Distinct keys.") Count count,
    @Setting(
            min = "0.01",
            max = "10",
            value = "Skews them by Zipf's law with this exponent; 1 is typical.")
        @Nullable Double zipf,
    @Setting(max = "100%", value = "The share of messages that one hot key gets.")
        @Nullable Share hot) {
  private static final String PREFIX = "key-";

  /** Returns the key with the given rank, where 0 is the most frequent. */
  public static String name(long rank) {
    return PREFIX + rank;
  }

  public int maxBytes() {
    return name(count.value() - 1).length();
  }
}
