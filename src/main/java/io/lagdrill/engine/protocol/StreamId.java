package io.lagdrill.engine.protocol;

/**
 * The messages that one start of one producer sent to one partition.
 *
 * @param topic the topic's position in the drill file
 */
public record StreamId(int origin, int topic, int partition) {}
