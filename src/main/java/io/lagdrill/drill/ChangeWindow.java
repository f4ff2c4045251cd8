package io.lagdrill.drill;

import java.time.Instant;

/** The {@code window} section, which gives the period that a drill must stay inside. */
public record ChangeWindow(
    @Setting("Its start, with an offset: `2027-03-06T22:00+01:00`.") Instant from,
    @Setting("Its end, where a running drill is aborted.") Instant to) {}
