package io.lagdrill.runtime.probe;

import com.sun.management.UnixOperatingSystemMXBean;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.drill.MetricsSpec;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads this machine from Linux's /proc, as the host of the sandbox's brokers. */
final class SandboxHostSource implements SignalSource, BrokerHostInfo {
  private static final Path PROC = Path.of("/proc");

  private static final List<String> CPU_MODES =
      List.of("user", "nice", "system", "idle", "iowait", "irq", "softirq", "steal");
  private static final int SECTOR_BYTES = 512;

  private final FileStore volume;
  private final String device;
  private final Duration maxAge;
  private final HostSignals host;

  private SandboxHostSource(Path dir, Duration maxAge) throws IOException {
    this.maxAge = maxAge;
    volume = Files.getFileStore(dir);
    Path node = Path.of(volume.name());
    device = node.isAbsolute() && Files.exists(node) ? node.toRealPath().toString() : volume.name();
    host =
        new HostSignals(
            scrape(),
            List.of(
                new LogDir(
                    dir.toString(),
                    OptionalLong.of(volume.getTotalSpace()),
                    OptionalLong.empty())));
  }

  /** This machine is used only if Kafka is the sandbox's and the drill names no host metrics. */
  static List<SignalSource> discover(DiscoveryContext context) {
    Path dir = context.servers().sandboxDir();
    MetricsSpec metrics = context.metrics();
    if (dir == null
        || !context.drill().kafka().sandboxed()
        || !metrics.nodeExporters().isEmpty()
        || metrics.prometheus() != null
        || !Files.exists(PROC)) {
      return List.of();
    }
    return List.of(
        context.attempt("this machine", () -> new SandboxHostSource(dir, context.maxAge())).join());
  }

  @Override
  public Map<String, Reading> read(double elapsed) throws IOException {
    return host.read(scrape(), System.nanoTime() / 1e9, elapsed);
  }

  private HostScrape scrape() throws IOException {
    HostScrape scrape = new HostScrape();
    Map<String, String> volumeLabels = Map.of("device", device, "mountpoint", "/");
    scrape.add(HostScrape.VOLUME, volumeLabels, (double) volume.getTotalSpace());
    scrape.add(HostScrape.VOLUME_FREE, volumeLabels, (double) volume.getUsableSpace());
    for (String[] row : rows("stat", "cpu")) {
      for (int i = 0; i < CPU_MODES.size(); i++) {
        scrape.add(
            HostScrape.CPU, Map.of("mode", CPU_MODES.get(i)), Double.parseDouble(row[i + 1]) / 100);
      }
    }
    for (String[] row : rows("meminfo", "(Mem|Swap).*")) {
      scrape.add("node_memory_" + row[0] + "_bytes", Map.of(), Double.parseDouble(row[1]) * 1024);
    }
    // All of the sandbox's traffic crosses the loopback interface.
    for (String[] row : rows("net/dev", "lo")) {
      scrape.add(HostScrape.NET_IN, Map.of("device", "lo"), Double.parseDouble(row[1]));
      scrape.add(HostScrape.NET_OUT, Map.of("device", "lo"), Double.parseDouble(row[9]));
    }
    for (String[] row : rows("net/snmp", "Tcp")) {
      if (!row[9].equals("CurrEstab")) {
        scrape.add(HostScrape.CONNECTIONS, Map.of(), Double.parseDouble(row[9]));
      }
    }
    for (String[] row : rows("diskstats", "\\d+")) {
      if (Files.exists(Path.of("/sys/block", row[2]))) {
        Map<String, String> disk = Map.of("device", row[2]);
        scrape.add(HostScrape.READS, disk, Double.parseDouble(row[3]));
        scrape.add(HostScrape.READ_BYTES, disk, Double.parseDouble(row[5]) * SECTOR_BYTES);
        scrape.add(HostScrape.READ_TIME, disk, Double.parseDouble(row[6]) / 1000);
        scrape.add(HostScrape.WRITES, disk, Double.parseDouble(row[7]));
        scrape.add(HostScrape.WRITE_TIME, disk, Double.parseDouble(row[10]) / 1000);
        scrape.add(HostScrape.IO_TIME, disk, Double.parseDouble(row[12]) / 1000);
      }
    }
    return scrape;
  }

  /** Splits into words each line whose first word matches. Containers hide some of these files. */
  private static List<String[]> rows(String file, String first) throws IOException {
    Path path = PROC.resolve(file);
    Pattern wanted = Pattern.compile(first);
    return Files.isReadable(path)
        ? Files.readAllLines(path).stream()
            .map(line -> line.strip().split("[:\\s]+"))
            .filter(row -> wanted.matcher(row[0]).matches())
            .toList()
        : List.of();
  }

  @Override
  public OptionalLong memoryBytes() {
    return host.memoryBytes();
  }

  /** The brokers inherit this process's limit. */
  @Override
  public OptionalLong openFilesLimit() {
    return OptionalLong.of(
        ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class)
            .getMaxFileDescriptorCount());
  }

  @Override
  public String name() {
    return "this machine, which the sandbox shares with lagdrill";
  }

  @Override
  public String origin(String signal) {
    return name() + host.detail(signal);
  }

  @Override
  public Set<String> signals() {
    return host.signals();
  }

  @Override
  public Duration maxAge() {
    return maxAge;
  }
}
