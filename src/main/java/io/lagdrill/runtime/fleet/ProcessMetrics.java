package io.lagdrill.runtime.fleet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/** This process's use of its processors. */
final class ProcessMetrics {
  private static final long SHORTEST_WINDOW_NANOS = 500_000_000;

  private final com.sun.management.OperatingSystemMXBean system =
      ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
  private final long firstCpu = system.getProcessCpuTime();
  private long lastNanos = System.nanoTime();
  private long lastCpu = firstCpu;
  private long lastGc = pausedNanos();
  private Use use = new Use(0, 0, 0);

  /** Shares of the time lately, and seconds in all. */
  record Use(double cpu, double gc, double cpuSeconds) {}

  synchronized Use read() {
    long now = System.nanoTime();
    long cpu = system.getProcessCpuTime();
    double window = (double) (now - lastNanos);
    if (window < SHORTEST_WINDOW_NANOS) {
      return new Use(use.cpu(), use.gc(), (cpu - firstCpu) / 1e9);
    }
    long gc = pausedNanos();
    use =
        new Use(
            Math.min(1, (cpu - lastCpu) / window / Runtime.getRuntime().availableProcessors()),
            Math.min(1, (gc - lastGc) / window),
            (cpu - firstCpu) / 1e9);
    lastNanos = now;
    lastCpu = cpu;
    lastGc = gc;
    return use;
  }

  /** Concurrent collectors list their cycles beside their pauses; only pauses stop the drill. */
  private static long pausedNanos() {
    return MILLISECONDS.toNanos(
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(collector -> !collector.getName().endsWith("Cycles"))
            .mapToLong(GarbageCollectorMXBean::getCollectionTime)
            .sum());
  }
}
