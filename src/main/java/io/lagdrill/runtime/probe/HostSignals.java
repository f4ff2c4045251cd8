package io.lagdrill.runtime.probe;

import static io.lagdrill.core.signal.Signal.BROKER_CONNECTIONS;
import static io.lagdrill.core.signal.Signal.BROKER_CPU;
import static io.lagdrill.core.signal.Signal.BROKER_DISK_READ;
import static io.lagdrill.core.signal.Signal.BROKER_DISK_USED;
import static io.lagdrill.core.signal.Signal.BROKER_IO_AWAIT;
import static io.lagdrill.core.signal.Signal.BROKER_IO_UTIL;
import static io.lagdrill.core.signal.Signal.BROKER_MEMORY;
import static io.lagdrill.core.signal.Signal.BROKER_NET_IN;
import static io.lagdrill.core.signal.Signal.BROKER_NET_OUT;
import static io.lagdrill.core.signal.Signal.BROKER_SWAP;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns one host's scrapes into broker signals. NaN stands for a figure that is missing or a
 * counter that went back, and propagates through the arithmetic, so that its signal is left out.
 */
final class HostSignals {
  private static final Set<String> DISK_SIGNALS =
      Set.of(BROKER_IO_UTIL.key(), BROKER_IO_AWAIT.key(), BROKER_DISK_READ.key());

  private final LogVolumes logVolumes;
  private final Set<String> signals;
  private final double memoryBytes;
  private @Nullable HostScrape previous;
  private double previousTime;

  /** The first scrape tells which signals this host has, and where its logs are. */
  HostSignals(HostScrape first, List<LogDir> logDirs) {
    logVolumes = LogVolumes.of(first, logDirs);
    memoryBytes = first.sum(HostScrape.MEMORY);
    signals = new HashSet<>(gauges(first).keySet());
    signals.addAll(new ScrapeDelta(first, first, 1).rates().keySet());
  }

  Set<String> signals() {
    return signals;
  }

  OptionalLong memoryBytes() {
    return Double.isNaN(memoryBytes) ? OptionalLong.empty() : OptionalLong.of((long) memoryBytes);
  }

  /** Returns a suffix for the source's name that says which disk or volume a signal measures. */
  String detail(String signal) {
    if (DISK_SIGNALS.contains(signal)) {
      return logVolumes.disksRecognised()
          ? ", disk " + String.join(" and ", logVolumes.disks())
          : ", over all disks, as the one under the logs was not recognised";
    }
    return signal.equals(BROKER_DISK_USED.key()) && !logVolumes.recognised()
        ? ", the largest volume, as the one under the logs was not recognised"
        : "";
  }

  /**
   * Returns the scrape's gauges, and the rates since the previous scrape.
   *
   * @param time when the scrape was taken, in seconds on any monotonic clock
   * @param elapsed the same moment on the drill's clock
   */
  Map<String, Reading> read(HostScrape scrape, double time, double elapsed) {
    Map<String, Reading> readings = new HashMap<>();
    gauges(scrape).forEach((key, value) -> readings.put(key, Reading.at(value, elapsed)));
    double seconds = time - previousTime;
    if (previous != null && seconds > 0) {
      new ScrapeDelta(previous, scrape, seconds)
          .rates()
          .forEach(
              (key, value) -> readings.put(key, new Reading(value, elapsed - seconds, elapsed)));
    }
    previous = scrape;
    previousTime = time;
    return readings;
  }

  private Map<String, Double> gauges(HostScrape scrape) {
    Map<String, Double> gauges = new HashMap<>();
    gauges.put(
        BROKER_MEMORY.key(),
        1 - scrape.sum(HostScrape.MEMORY_AVAILABLE) / scrape.sum(HostScrape.MEMORY));
    gauges.put(BROKER_SWAP.key(), scrape.sum(HostScrape.SWAP) - scrape.sum(HostScrape.SWAP_FREE));
    gauges.put(BROKER_CONNECTIONS.key(), scrape.sum(HostScrape.CONNECTIONS));
    for (HostScrape.Series volume : logVolumes.volumes()) {
      Predicate<HostScrape.Series> sameVolume =
          series ->
              Stream.of("mountpoint", "device")
                  .allMatch(label -> series.label(label).equals(volume.label(label)));
      double free = scrape.sum(HostScrape.VOLUME_FREE, sameVolume);
      gauges.merge(
          BROKER_DISK_USED.key(), 1 - free / scrape.sum(HostScrape.VOLUME, sameVolume), Math::max);
      if (logVolumes.recognised()) {
        gauges.merge(Gauge.BROKER_FREE.key(), free, Math::min);
      }
    }
    gauges.values().removeIf(value -> !Double.isFinite(value));
    return gauges;
  }

  /** The growth of the counters between two scrapes. */
  private final class ScrapeDelta {
    private final HostScrape before;
    private final HostScrape after;
    private final double seconds;

    ScrapeDelta(HostScrape before, HostScrape after, double seconds) {
      this.before = before;
      this.after = after;
      this.seconds = seconds;
    }

    Map<String, Double> rates() {
      Map<String, Double> rates = new HashMap<>();
      // iowait counts as idle, because the kernel may move time between the two.
      double all = growth(HostScrape.CPU, series -> true);
      double idle = growth(HostScrape.CPU, series -> series.label("mode").matches("idle|iowait"));
      rates.put(BROKER_CPU.key(), all == 0 ? 0 : Math.max(0, 1 - idle / all));
      for (String disk : logVolumes.disks()) {
        double requests = growth(HostScrape.READS, disk) + growth(HostScrape.WRITES, disk);
        double waited = growth(HostScrape.READ_TIME, disk) + growth(HostScrape.WRITE_TIME, disk);
        rates.merge(
            BROKER_IO_UTIL.key(),
            Math.min(1, growth(HostScrape.IO_TIME, disk) / seconds),
            Math::max);
        rates.merge(BROKER_IO_AWAIT.key(), requests == 0 ? 0 : waited / requests, Math::max);
        rates.merge(
            BROKER_DISK_READ.key(), growth(HostScrape.READ_BYTES, disk) / seconds, Double::sum);
      }
      rates.put(BROKER_NET_IN.key(), busiestInterface(HostScrape.NET_IN));
      rates.put(BROKER_NET_OUT.key(), busiestInterface(HostScrape.NET_OUT));
      rates.values().removeIf(value -> !Double.isFinite(value));
      return rates;
    }

    /**
     * Returns the rate of the busiest interface, because a sum would count traffic again on each
     * bond and bridge. Loopback counts only if it is the only interface.
     */
    private double busiestInterface(String name) {
      List<String> devices = after.devices(name);
      return devices.stream()
          .filter(device -> devices.size() == 1 || !device.equals("lo"))
          .mapToDouble(device -> growth(name, device) / seconds)
          .filter(Double::isFinite)
          .max()
          .orElse(Double.NaN);
    }

    private double growth(String name, String device) {
      return growth(name, series -> series.label("device").equals(device));
    }

    private double growth(String name, Predicate<HostScrape.Series> filter) {
      double growth = after.sum(name, filter) - before.sum(name, filter);
      return growth >= 0 ? growth : Double.NaN;
    }
  }
}
