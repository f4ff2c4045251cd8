package io.lagdrill.runtime.probe;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One host's metrics at one moment. They have node_exporter's names, whatever their source. */
final class HostScrape {
  static final String CPU = "node_cpu_seconds_total";
  static final String MEMORY = "node_memory_MemTotal_bytes";
  static final String MEMORY_AVAILABLE = "node_memory_MemAvailable_bytes";
  static final String SWAP = "node_memory_SwapTotal_bytes";
  static final String SWAP_FREE = "node_memory_SwapFree_bytes";
  static final String IO_TIME = "node_disk_io_time_seconds_total";
  static final String READ_BYTES = "node_disk_read_bytes_total";
  static final String READS = "node_disk_reads_completed_total";
  static final String WRITES = "node_disk_writes_completed_total";
  static final String READ_TIME = "node_disk_read_time_seconds_total";
  static final String WRITE_TIME = "node_disk_write_time_seconds_total";
  static final String MAPPER = "node_disk_device_mapper_info";
  static final String VOLUME = "node_filesystem_size_bytes";
  static final String VOLUME_FREE = "node_filesystem_avail_bytes";
  static final String NET_IN = "node_network_receive_bytes_total";
  static final String NET_OUT = "node_network_transmit_bytes_total";
  static final String CONNECTIONS = "node_netstat_Tcp_CurrEstab";
  static final String TIME = "node_time_seconds";
  static final List<String> NAMES =
      List.of(
          CPU,
          MEMORY,
          MEMORY_AVAILABLE,
          SWAP,
          SWAP_FREE,
          IO_TIME,
          READ_BYTES,
          READS,
          WRITES,
          READ_TIME,
          WRITE_TIME,
          MAPPER,
          VOLUME,
          VOLUME_FREE,
          NET_IN,
          NET_OUT,
          CONNECTIONS,
          TIME);

  private static final Pattern LINE =
      Pattern.compile("(\\w+)(?:\\s*\\{(.*)\\})?\\s+(\\S+)(?:\\s+\\S+)?\\s*");
  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"((?:[^\"\\\\]|\\\\.)*+)\"");

  private final Map<String, List<Series>> byName = new HashMap<>();

  /** One value of a metric. */
  record Series(Map<String, String> labels, double value) {
    String label(String name) {
      return labels.getOrDefault(name, "");
    }
  }

  /** Reads Prometheus's text format, and keeps only the metrics named here. */
  static HostScrape parse(String text) {
    HostScrape scrape = new HostScrape();
    for (String line : text.lines().filter(each -> each.startsWith("node_")).toList()) {
      Matcher parts = LINE.matcher(line);
      if (parts.matches() && NAMES.contains(parts.group(1))) {
        Map<String, String> labels = new HashMap<>();
        for (Matcher label = LABEL.matcher(requireNonNullElse(parts.group(2), ""));
            label.find(); ) {
          labels.put(label.group(1), label.group(2).replaceAll("\\\\(.)", "$1"));
        }
        scrape.add(parts.group(1), labels, number(parts.group(3)));
      }
    }
    return scrape;
  }

  /** Parses a number in Prometheus's format. */
  static double number(String text) {
    return Double.parseDouble(text.replace("Inf", "Infinity"));
  }

  void add(String name, Map<String, String> labels, double value) {
    byName.computeIfAbsent(name, _ -> new ArrayList<>()).add(new Series(labels, value));
  }

  List<Series> all(String name) {
    return byName.getOrDefault(name, List.of());
  }

  /** Returns the sum of the series that match, or NaN if none does. */
  double sum(String name, Predicate<Series> filter) {
    return all(name).stream()
        .filter(filter)
        .mapToDouble(Series::value)
        .reduce(Double::sum)
        .orElse(Double.NaN);
  }

  double sum(String name) {
    return sum(name, series -> true);
  }

  List<String> devices(String name) {
    return all(name).stream().map(series -> series.label("device")).distinct().toList();
  }
}
