package io.lagdrill.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.unit.Seconds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * How fast one side went. Every side is timed alike and from outside, by what it leaves on the
 * servers, from a quarter of the way to the end; the first quarter is its warm-up.
 */
record Speed(double perSecond, double perCpuSecond) {
  private static final long POLL_MILLIS = 50;

  private record Point(double seconds, double cpuSeconds, long progress) {}

  /** Watches {@code progress}, in any unit, until the side is {@code done}. */
  static Speed of(
      long messages, List<Process> clients, Callable<Long> progress, Callable<Boolean> done)
      throws Exception {
    List<Point> points = new ArrayList<>();
    Map<Process, Duration> cpu = new HashMap<>();
    for (boolean over = false; !over; Thread.sleep(POLL_MILLIS)) {
      over = done.call();
      long now = progress.call();
      if (points.isEmpty() || now > points.getLast().progress()) {
        clients.forEach(
            client -> client.info().totalCpuDuration().ifPresent(used -> cpu.put(client, used)));
        double used = cpu.values().stream().mapToDouble(Seconds::of).sum();
        points.add(new Point(System.nanoTime() / 1e9, used, now));
      }
    }
    Point last = points.getLast();
    Point first =
        points.stream()
            .filter(point -> point.progress() >= last.progress() / 4)
            .findFirst()
            .orElseThrow();
    assertThat(first).as("a point between the start and the end").isNotEqualTo(last);
    double timed = messages * (1 - (double) first.progress() / last.progress());
    return new Speed(
        timed / (last.seconds() - first.seconds()),
        timed / (last.cpuSeconds() - first.cpuSeconds()));
  }

  /** Of clients that end when they are done. */
  static Speed of(long messages, List<Process> clients, Callable<Long> progress) throws Exception {
    Speed speed =
        of(messages, clients, progress, () -> clients.stream().noneMatch(Process::isAlive));
    for (Process client : clients) {
      BenchmarkServers.finish(client);
    }
    return speed;
  }
}
