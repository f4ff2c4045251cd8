package io.lagdrill.runtime.probe;

import java.util.List;

/** Finds the signal sources of one kind. Each finder runs on its own thread, so it may block. */
@FunctionalInterface
interface SourceFinder {
  /**
   * Returns the sources, with no connection left open. The list is empty if the drill has none of
   * this kind, and holds an {@link UnavailableSource} for each one that did not answer.
   */
  List<SignalSource> discover(DiscoveryContext context);
}
