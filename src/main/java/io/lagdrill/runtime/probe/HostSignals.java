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
 * counter that went back, and carries through the arithmetic to leave its signal out.
 */
final class HostSignals {
  private static final Set<String> OF_DISK =
      Set.of(BROKER_IO_UTIL.key(), BROKER_IO_AWAIT.key(), BROKER_DISK_READ.key());

  private final LogVolumes logs;
  private final Set<String> signals;
  private final double memoryBytes;
  private @Nullable HostScrape previous;
  private double previousTime;

  /** The first scrape tells which signals this host has, and where its logs are. */
  HostSignals(HostScrape first, List<LogDir> logDirs) {
    logs = LogVolumes.of(first, logDirs);
    memoryBytes = first.sum(HostScrape.MEMORY);
    signals = new HashSet<>(levels(first).keySet());
    signals.addAll(new Change(first, first, 1).rates().keySet());
  }

  Set<String> signals() {
    return signals;
  }

  OptionalLong memoryBytes() {
    return Double.isNaN(memoryBytes) ? OptionalLong.empty() : OptionalLong.of((long) memoryBytes);
  }

  /** What a signal was measured on, to follow the source's name. */
  String detail(String signal) {
    if (OF_DISK.contains(signal)) {
      return logs.disksRecognised()
          ? ", disk " + String.join(" and ", logs.disks())
          : ", over all disks, as the one under the logs was not recognised";
    }
    return signal.equals(BROKER_DISK_USED.key()) && !logs.recognised()
        ? ", the largest volume, as the one under the logs was not recognised"
        : "";
  }

  /**
   * @param time when the scrape was taken, on any steady clock
   * @param elapsed the same moment on the drill's clock
   */
  Map<String, Reading> read(HostScrape scrape, double time, double elapsed) {
    Map<String, Reading> readings = new HashMap<>();
    levels(scrape).forEach((key, value) -> readings.put(key, Reading.at(value, elapsed)));
    double seconds = time - previousTime;
    if (previous != null && seconds > 0) {
      new Change(previous, scrape, seconds)
          .rates()
          .forEach(
              (key, value) -> readings.put(key, new Reading(value, elapsed - seconds, elapsed)));
    }
    previous = scrape;
    previousTime = time;
    return readings;
  }

  private Map<String, Double> levels(HostScrape scrape) {
    Map<String, Double> levels = new HashMap<>();
    levels.put(
        BROKER_MEMORY.key(),
        1 - scrape.sum(HostScrape.MEMORY_AVAILABLE) / scrape.sum(HostScrape.MEMORY));
    levels.put(BROKER_SWAP.key(), scrape.sum(HostScrape.SWAP) - scrape.sum(HostScrape.SWAP_FREE));
    levels.put(BROKER_CONNECTIONS.key(), scrape.sum(HostScrape.CONNECTIONS));
    for (HostScrape.Series volume : logs.volumes()) {
      Predicate<HostScrape.Series> same =
          series ->
              Stream.of("mountpoint", "device")
                  .allMatch(label -> series.label(label).equals(volume.label(label)));
      double free = scrape.sum(HostScrape.VOLUME_FREE, same);
      levels.merge(
          BROKER_DISK_USED.key(), 1 - free / scrape.sum(HostScrape.VOLUME, same), Math::max);
      if (logs.recognised()) {
        levels.merge(Gauge.BROKER_FREE.key(), free, Math::min);
      }
    }
    levels.values().removeIf(value -> !Double.isFinite(value));
    return levels;
  }

  private final class Change {
    private final HostScrape before;
    private final HostScrape after;
    private final double seconds;

    Change(HostScrape before, HostScrape after, double seconds) {
      this.before = before;
      this.after = after;
      this.seconds = seconds;
    }

    Map<String, Double> rates() {
      Map<String, Double> rates = new HashMap<>();
      // Waiting for the disk is idle time. The kernel may move time between the two.
      double all = growth(HostScrape.CPU, series -> true);
      double idle = growth(HostScrape.CPU, series -> series.label("mode").matches("idle|iowait"));
      rates.put(BROKER_CPU.key(), all == 0 ? 0 : Math.max(0, 1 - idle / all));
      for (String disk : logs.disks()) {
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
     * A sum would count traffic again on each bond and bridge. Loopback counts when it is alone.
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

    private double growth(String name, Predicate<HostScrape.Series> which) {
      double growth = after.sum(name, which) - before.sum(name, which);
      return growth >= 0 ? growth : Double.NaN;
    }
  }
}
