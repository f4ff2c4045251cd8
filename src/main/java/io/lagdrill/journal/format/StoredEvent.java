package io.lagdrill.journal.format;

/** An event on the run's timeline, as the journal stores it. */
public record StoredEvent(double elapsed, String type, String text) {}
