package io.lagdrill.engine.protocol;

/**
 * Identifies a stream: the messages that one start of one producer sent to one partition.
 *
 * @param origin the random id of that start of the producer
 * @param topic the topic's position in the drill file
 */
public record StreamId(int origin, int topic, int partition) {}
