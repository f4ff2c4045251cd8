package io.lagdrill.engine.simulation;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.TickSample;
import java.util.Arrays;

/** Models one group's backlog as a continuous quantity, with a queue (a lane) for each consumer. */
final class SimulatedGroup {
  private final SimulatedCluster.Consumers consumers;
  private final double[] lanes;
  private final double offsetsPerMessage;
  private double joinSecondsLeft;
  private double drained;
  private double totalDrained;
  private double speed = 1;
  private double inflow;
  private double lastCommit;
  private double rate;
  private boolean paced;

  SimulatedGroup(SimulatedCluster.Consumers consumers, double lag, double offsetsPerMessage) {
    this.offsetsPerMessage = offsetsPerMessage;
    this.consumers = consumers;
    lanes =
        consumers.consumerShares().stream()
            .mapToDouble(share -> share * lag / offsetsPerMessage)
            .toArray();
  }

  void receive(double messages) {
    inflow += messages;
    for (int i = 0; i < lanes.length; i++) {
      lanes[i] += messages * consumers.consumerShares().get(i);
    }
  }

  /** Returns the messages that the group would drain in a time slice if no shared limit applied. */
  double demand(GroupOrder order, double seconds, double otherGroupsRate) {
    joinSecondsLeft =
        order.activity() == ConsumerActivity.STOPPED
            ? consumers.joinSeconds()
            : Math.max(0, joinSecondsLeft - seconds);
    if (order.activity() != ConsumerActivity.RUNNING || joinSecondsLeft > 0) {
      return 0;
    }
    // The speed in the middle of the slice stands for all of it.
    speed = consumers.speed().applyAsDouble(totalDrained + rate * seconds / 2);
    double uncapped =
        Math.min(available(seconds), speed * consumers.capacity(otherGroupsRate) * seconds);
    paced |= order.cap() * seconds < uncapped;
    return Math.min(uncapped, order.cap() * seconds);
  }

  void drain(double messages, double seconds, double now) {
    rate = messages / seconds;
    if (messages > 0) {
      double part = messages / available(seconds);
      for (int i = 0; i < lanes.length; i++) {
        lanes[i] -= part * Math.min(lanes[i], speed * consumers.consumerLimit() * seconds);
      }
      drained += messages;
      totalDrained += messages;
      lastCommit = now;
    }
  }

  private double available(double seconds) {
    double sum = 0;
    for (double lane : lanes) {
      sum += Math.min(lane, speed * consumers.consumerLimit() * seconds);
    }
    return sum;
  }

  /** Returns the drain rate in the latest time slice. */
  double rate() {
    return rate;
  }

  long lag() {
    return Math.round(Arrays.stream(lanes).sum() * offsetsPerMessage);
  }

  /** Returns what happened since the previous call. Fractions of a message carry over. */
  TickSample.GroupSample sample() {
    TickSample.GroupSample sample =
        new TickSample.GroupSample(
            lag(),
            Math.round(drained),
            Math.round(inflow),
            joinSecondsLeft == 0,
            false,
            paced,
            lastCommit);
    paced = false;
    drained -= sample.drained();
    inflow -= sample.inflow();
    return sample;
  }
}
