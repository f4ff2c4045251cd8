package io.lagdrill.analysis.capacity;

/**
 * The share by which another run's rate may differ from a fitted one. Its parts are independent, so
 * their squares add up.
 *
 * @param scatter the standard error of the rate, from the run's own seconds
 * @param serverShare the share of a message's time that servers and processors decide, and not a
 *     setting
 */
public record Spread(double scatter, double serverShare) {
  static final Spread OF_A_SETTING = new Spread(0, 0);

  /** In back-tests, a rate that a setting decides differed by up to this share between runs. */
  private static final double SETTING = 0.05;

  /**
   * One that servers decide differed by this share more than the scatter showed, because
   * checkpoints, caches and other tenants change too slowly for one run to see.
   */
  private static final double SERVER = 0.3;

  private static final double STANDARD_ERRORS = 2;

  /** Scatter counts up to here. It is also taken for a run that is too short to show any. */
  private static final double MAX_SCATTER = 0.5;

  public double share() {
    return Math.hypot(
        Math.hypot(SETTING, SERVER * serverShare),
        STANDARD_ERRORS * Math.min(MAX_SCATTER, scatter));
  }
}
