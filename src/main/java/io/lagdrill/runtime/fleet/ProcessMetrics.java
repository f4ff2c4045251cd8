package io.lagdrill.runtime.fleet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/** Measures the CPU use and the garbage-collection pauses of this process. */
final class ProcessMetrics {
  private static final long MIN_WINDOW_NANOS = 500_000_000;

  private final com.sun.management.OperatingSystemMXBean system =
      ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
  private final long firstCpuNanos = system.getProcessCpuTime();
  private long lastNanos = System.nanoTime();
  private long lastCpuNanos = firstCpuNanos;
  private long lastGcNanos = pausedNanos();
  private Usage usage = new Usage(0, 0, 0);

  /**
   * {@code cpu} and {@code gc} are fractions of the latest window; {@code cpuSeconds} is a total.
   */
  record Usage(double cpu, double gc, double cpuSeconds) {}

  synchronized Usage read() {
    long now = System.nanoTime();
    long cpu = system.getProcessCpuTime();
    double window = (double) (now - lastNanos);
    if (window < MIN_WINDOW_NANOS) {
      return new Usage(usage.cpu(), usage.gc(), (cpu - firstCpuNanos) / 1e9);
    }
    long gc = pausedNanos();
    usage =
        new Usage(
            Math.min(1, (cpu - lastCpuNanos) / window / Runtime.getRuntime().availableProcessors()),
            Math.min(1, (gc - lastGcNanos) / window),
            (cpu - firstCpuNanos) / 1e9);
    lastNanos = now;
    lastCpuNanos = cpu;
    lastGcNanos = gc;
    return usage;
  }

  /** Returns the total pause time. Concurrent cycles are left out, since they stop no thread. */
  private static long pausedNanos() {
    return MILLISECONDS.toNanos(
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(collector -> !collector.getName().endsWith("Cycles"))
            .mapToLong(GarbageCollectorMXBean::getCollectionTime)
            .sum());
  }
}
