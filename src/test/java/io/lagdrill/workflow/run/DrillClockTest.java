package io.lagdrill.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DrillClockTest {
  private long nanos = Long.MAX_VALUE - 1_000_000_000;
  private long wallMillis = 1_800_000_000_000L;
  private final DrillClock clock = new DrillClock(100, () -> nanos, () -> wallMillis);

  @Test
  void neverFollowsTheTimeOfDayAndReportsEachJumpOnce() {
    Random random = new Random(1);
    long passedMillis = 0;
    for (int look = 0; look < 5000; look++) {
      long step = random.nextInt(9000);
      boolean jumps = random.nextInt(5) == 0;
      long drift = jumps ? 5100 + random.nextInt(86_400_000) : random.nextInt(4900);
      boolean back = random.nextBoolean();
      pass(step);
      passedMillis += step;
      wallMillis += back ? -drift : drift;

      Optional<String> upset = clock.checkForJump();

      assertThat(clock.getAsDouble()).isCloseTo(100 + passedMillis / 1000.0, within(1e-6));
      assertThat(upset.isPresent()).as("look %d", look).isEqualTo(jumps);
      upset.ifPresent(why -> assertThat(why).contains(back ? "jumped back" : "jumped forward"));
    }
  }

  @Test
  void standingStillForLongerThanAnOrderLastsIsReportedUnlessItWasExpected() {
    pass(11_000);
    assertThat(clock.checkForJump()).get().asString().contains("stood still for 11");

    pass(60_000);
    clock.resetJumpCheck();
    assertThat(clock.checkForJump()).isEmpty();
  }

  private void pass(long millis) {
    nanos += millis * 1_000_000;
    wallMillis += millis;
  }
}
