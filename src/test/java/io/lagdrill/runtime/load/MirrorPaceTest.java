package io.lagdrill.runtime.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

class MirrorPaceTest {
  private static final long TICK = 100_000_000;

  /** Runs a pace at 1,000 a second for a minute, and returns what it sent and missed. */
  private static List<Long> run(IntUnaryOperator arrivalsInTick) {
    MirrorPace pace = new MirrorPace(0);
    long sent = 0;
    for (int tick = 1; tick <= 600; tick++) {
      pace.advance(tick * TICK, 1000, true);
      for (int left = arrivalsInTick.applyAsInt(tick); left > 0 && pace.allows(); left--) {
        pace.recordSent();
        sent++;
      }
    }
    return List.of(sent, pace.shortfall());
  }

  @Test
  void aSourceThatComesInBurstsMissesNothing() {
    assertThat(run(tick -> tick % 20 == 0 ? 2000 : 0)).containsExactly(60_000L, 0L);
  }

  @Test
  void aSourceThatGoesQuietIsShortfall() {
    assertThat(run(tick -> tick <= 300 ? 100 : 0)).containsExactly(30_000L, 27_000L);
  }

  @Test
  void aSurgeIsFollowedUpToTwiceTheRateAndExcusesNoLaterSilence() {
    assertThat(run(tick -> tick <= 300 ? 5000 : 0)).containsExactly(60_100L, 23_900L);
  }
}
