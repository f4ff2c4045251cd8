package io.lagdrill.engine.simulation;

import static java.util.stream.Collectors.joining;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.TickSample;
import java.util.Arrays;

/** One group's backlog as a fluid, in a lane for each consumer. */
final class SimulatedGroup {
  private final SimulatedCluster.Consumers consumers;
  private final double[] lanes;
  private double joining;
  private double drained;
  private double inflow;
  private double lastCommit;
  private double rate;
  private boolean paced;

  SimulatedGroup(SimulatedCluster.Consumers consumers, double lag) {
    this.consumers = consumers;
    lanes = consumers.lanes().stream().mapToDouble(share -> share * lag).toArray();
  }

  void receive(double messages) {
    inflow += messages;
    for (int i = 0; i < lanes.length; i++) {
      lanes[i] += messages * consumers.lanes().get(i);
    }
  }

  /** What it would drain in a slice of time beside other groups that drain at a rate. */
  double demand(GroupOrder order, double seconds, double others) {
    joining =
        order.activity() == ConsumerActivity.STOPPED
            ? consumers.joinSeconds()
            : Math.max(0, joining - seconds);
    if (order.activity() != ConsumerActivity.RUNNING || joining > 0) {
      return 0;
    }
    double uncapped = Math.min(available(seconds), consumers.beside(others) * seconds);
    paced |= order.cap() * seconds < uncapped;
    return Math.min(uncapped, order.cap() * seconds);
  }

  void drain(double messages, double seconds, double now) {
    rate = messages / seconds;
    if (messages > 0) {
      double part = messages / available(seconds);
      for (int i = 0; i < lanes.length; i++) {
        lanes[i] -= part * Math.min(lanes[i], consumers.each() * seconds);
      }
      drained += messages;
      lastCommit = now;
    }
  }

  private double available(double seconds) {
    double sum = 0;
    for (double lane : lanes) {
      sum += Math.min(lane, consumers.each() * seconds);
    }
    return sum;
  }

  /** In the latest slice. */
  double rate() {
    return rate;
  }

  long lag() {
    return Math.round(Arrays.stream(lanes).sum());
  }

  /** What happened since it was last asked. */
  TickSample.GroupSample sample() {
    TickSample.GroupSample sample =
        new TickSample.GroupSample(
            lag(), Math.round(drained), Math.round(inflow), joining == 0, false, paced, lastCommit);
    paced = false;
    drained -= sample.drained();
    inflow -= sample.inflow();
    return sample;
  }
}
