package io.lagdrill.runtime.probe;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The volumes and disks of a host that hold a broker's logs.
 *
 * <p>A broker in a container reports a path that its host does not have, so a volume is recognised
 * by its size as well as by its mount point. Where that fails, the busiest disk and the largest
 * volume are used instead.
 *
 * @param recognised whether the volumes are known to hold the logs
 */
record LogVolumes(
    List<HostScrape.Series> volumes,
    boolean recognised,
    List<String> disks,
    boolean disksRecognised) {
  private static final Pattern VIRTUAL_DEVICE = Pattern.compile("(loop|z?ram|sr|fd|md|dm-)\\d+");

  static LogVolumes of(HostScrape scrape, List<LogDir> logDirs) {
    List<HostScrape.Series> mounted = scrape.all(HostScrape.VOLUME);
    List<HostScrape.Series> known =
        logDirs.stream().flatMap(dir -> volumesUnder(dir, mounted).stream()).distinct().toList();
    List<Optional<String>> disks = known.stream().map(volume -> diskOf(volume, scrape)).toList();
    boolean disksKnown = !known.isEmpty() && disks.stream().allMatch(Optional::isPresent);
    return new LogVolumes(
        known.isEmpty()
            ? mounted.stream()
                .filter(volume -> volume.label("device").startsWith("/dev/"))
                .max(Comparator.comparingDouble(HostScrape.Series::value))
                .stream()
                .toList()
            : known,
        !known.isEmpty(),
        disksKnown
            ? disks.stream().flatMap(Optional::stream).distinct().toList()
            : scrape.devices(HostScrape.IO_TIME).stream()
                .filter(VIRTUAL_DEVICE.asMatchPredicate().negate())
                .toList(),
        disksKnown);
  }

  private static List<HostScrape.Series> volumesUnder(LogDir dir, List<HostScrape.Series> mounted) {
    List<HostScrape.Series> sameSize =
        mounted.stream()
            .filter(
                volume -> (long) volume.value() == dir.totalBytes().orElse((long) volume.value()))
            .toList();
    // The root mount never matches here, because every path lies under it.
    return sameSize.stream()
        .filter(volume -> (dir.path() + "/").startsWith(volume.label("mountpoint") + "/"))
        .max(Comparator.comparingInt(volume -> volume.label("mountpoint").length()))
        .map(List::of)
        .orElse(dir.totalBytes().isPresent() ? sameSize : List.of());
  }

  /** Returns the disk under a volume. Software RAID gives none, as it has no true busy time. */
  private static Optional<String> diskOf(HostScrape.Series volume, HostScrape scrape) {
    String device = volume.label("device").replaceFirst(".*/", "");
    Stream<String> mapped =
        scrape.all(HostScrape.MAPPER).stream()
            .filter(mapping -> mapping.label("name").equals(device))
            .map(mapping -> mapping.label("device"));
    Stream<String> itselfOrItsDisk =
        Stream.of(device, device.replaceFirst("(?<=\\d)p\\d+$|(?<=d[a-z]{1,2})\\d+$", ""));
    return Stream.concat(mapped, itselfOrItsDisk)
        .filter(disk -> !disk.startsWith("md") && scrape.devices(HostScrape.IO_TIME).contains(disk))
        .findFirst();
  }
}
