package io.lagdrill.runtime.probe;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.signal.Reading;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostSignalsTest {
  private static final LogDir ON_DATA =
      new LogDir("/data/kafka", OptionalLong.of(4000), OptionalLong.empty());

  /** A host whose root disk is saturated and whose data disk is not, after some seconds. */
  private static HostScrape after(int seconds, String dataDevice, String dataDisk) {
    StringBuilder text =
        new StringBuilder(
            """
            # TYPE node_memory_MemTotal_bytes gauge
            node_memory_MemTotal_bytes 1e+09
            node_memory_MemAvailable_bytes 7.5e+08
            node_memory_SwapTotal_bytes 100
            node_memory_SwapFree_bytes 60
            node_disk_device_mapper_info{device="dm-3",name="vg-kafka"} 1
            node_filesystem_size_bytes{device="/dev/sda1",mountpoint="/"} 1000
            node_filesystem_avail_bytes{device="/dev/sda1",mountpoint="/"} 50
            node_filesystem_size_bytes{device="DATA",mountpoint="/data"} 4000
            node_filesystem_avail_bytes{device="DATA",mountpoint="/data"} 3000
            node_filesystem_size_bytes{device="tmpfs",mountpoint="/odd \\"} name"} 9000
            """
                .replace("DATA", dataDevice));
    Map<String, Double> perSecond = new LinkedHashMap<>();
    perSecond.put("node_cpu_seconds_total{cpu=\"0\",mode=\"user\"}", 0.6);
    perSecond.put("node_cpu_seconds_total{cpu=\"0\",mode=\"iowait\"}", 0.4);
    perSecond.put("node_cpu_seconds_total{cpu=\"1\",mode=\"idle\"}", 1.0);
    perSecond.put("node_network_receive_bytes_total{device=\"lo\"}", 900.0);
    perSecond.put("node_network_receive_bytes_total{device=\"eth0\"}", 70.0);
    perSecond.put("node_network_receive_bytes_total{device=\"bond0\"}", 120.0);
    perSecond.put("node_disk_io_time_seconds_total{device=\"sda\"}", 0.99);
    String disk = "{device=\"" + dataDisk + "\"}";
    perSecond.put("node_disk_io_time_seconds_total" + disk, 0.25);
    perSecond.put("node_disk_read_bytes_total" + disk, 4096.0);
    perSecond.put("node_disk_reads_completed_total" + disk, 30.0);
    perSecond.put("node_disk_writes_completed_total" + disk, 70.0);
    perSecond.put("node_disk_read_time_seconds_total" + disk, 0.1);
    perSecond.put("node_disk_write_time_seconds_total" + disk, 0.4);
    perSecond.forEach((series, rate) -> text.append(series + " " + rate * seconds + "\n"));
    return HostScrape.parse(text.toString());
  }

  private static Map<String, Double> signals(String device, String disk, List<LogDir> logDirs) {
    HostSignals host = new HostSignals(after(100, device, disk), logDirs);
    host.read(after(100, device, disk), 100, 1);
    Map<String, Reading> readings = host.read(after(104, device, disk), 104, 5);
    assertThat(readings.keySet()).isEqualTo(host.signals());
    assertThat(readings.get("broker.io_util").from()).isEqualTo(1);
    return readings.entrySet().stream()
        .collect(
            toMap(Map.Entry::getKey, entry -> Math.round(entry.getValue().value() * 1e6) / 1e6));
  }

  @ParameterizedTest
  @CsvSource({
    "/dev/nvme1n1p2, nvme1n1",
    "/dev/nvme1n1, nvme1n1",
    "/dev/xvdb1, xvdb",
    "/dev/mapper/vg-kafka, dm-3"
  })
  void watchesTheDiskUnderTheLogs(String device, String disk) {
    assertThat(signals(device, disk, List.of(ON_DATA)))
        .isEqualTo(
            Map.of(
                "broker.cpu", 0.3,
                "broker.memory", 0.25,
                "broker.swap", 40.0,
                "broker.io_util", 0.25,
                "broker.io_await", 0.005,
                "broker.disk_read", 4096.0,
                "broker.disk_used", 0.25,
                "gauge.broker_free", 3000.0,
                "broker.net_in", 120.0));
  }

  @Test
  void aContainersPathIsFoundByTheSizeOfItsVolume() {
    LogDir inContainer = new LogDir("/var/lib/kafka", OptionalLong.of(4000), OptionalLong.empty());
    assertThat(signals("/dev/sdb", "sdb", List.of(inContainer)))
        .containsEntry("broker.io_util", 0.25);
  }

  @Test
  void withoutTheLogDirectoriesTheBusiestDiskCountsAndFreeSpaceIsUnknown() {
    assertThat(signals("/dev/sdb", "sdb", List.of()))
        .containsEntry("broker.io_util", 0.99)
        .containsEntry("broker.disk_used", 0.25)
        .doesNotContainKey("gauge.broker_free");
  }

  @Test
  void softwareRaidIsJudgedByItsMembers() {
    assertThat(signals("/dev/md0", "md0", List.of(ON_DATA))).containsEntry("broker.io_util", 0.99);
  }

  @Test
  void aRebootGivesNoRates() {
    HostSignals host = new HostSignals(after(100, "/dev/sdb", "sdb"), List.of(ON_DATA));
    host.read(after(100, "/dev/sdb", "sdb"), 100, 1);
    assertThat(host.read(after(3, "/dev/sdb", "sdb"), 160, 61))
        .containsKey("broker.memory")
        .doesNotContainKeys("broker.cpu", "broker.io_util", "broker.net_in");
  }
}
