package io.lagdrill.infra.postgres;

/** Receives each message that an audit's scan finds. Only one thread calls an instance. */
public interface ScannedMessageHandler {
  /**
   * Adds a message.
   *
   * @param topic the topic's position in the drill file, from 0
   * @param ordinal the message's position in the order in which its partition was written
   * @param intact whether its value matches its checksum
   */
  void add(int origin, int topic, int partition, long sequence, long ordinal, boolean intact);
}
