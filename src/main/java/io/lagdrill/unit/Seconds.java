package io.lagdrill.unit;

import java.time.Duration;

/** Between durations and the plain seconds in which a drill's clock runs. */
public final class Seconds {
  private Seconds() {}

  public static double of(Duration duration) {
    return duration.toSeconds() + duration.toNanosPart() / 1e9;
  }

  public static Duration duration(double seconds) {
    return Duration.ofNanos(Math.round(seconds * 1e9));
  }
}
