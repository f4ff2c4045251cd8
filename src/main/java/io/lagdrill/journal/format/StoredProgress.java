package io.lagdrill.journal.format;

import java.util.Map;

/** The content of {@code progress.json}. Its state always lists every phase that has begun. */
public record StoredProgress(
    StoredState state, Map<String, StoredTally> tallies, Map<String, Integer> rebalances) {}
