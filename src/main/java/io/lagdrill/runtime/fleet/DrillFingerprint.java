package io.lagdrill.runtime.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.MirroredWorkload;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a worker check that a run uses the same drill as the worker does. A worker takes addresses,
 * secrets and names from its own drill file, so nothing on the control topic can point it at
 * another server.
 *
 * @param cluster the id of the cluster under test
 * @param backlog the id of the run that the topics are named after
 * @param digests a hash for each section of the settings that workers use and orders do not carry
 * @param mirrored the traffic that the coordinator measured for each mirrored topic
 */
record DrillFingerprint(
    String drill,
    String cluster,
    String backlog,
    int brokers,
    Map<String, String> digests,
    @Nullable Map<String, MirroredWorkload.Traffic> mirrored) {
  private static final Pattern WORKER_SECTIONS =
      Pattern.compile(
          "(?s)(workload|groups|breaker|topic_prefix|mirror\\.share|mirror\\.keep_fields)(\\..*)?");

  /** These settings reach a worker in its orders, or matter only to the coordinator. */
  private static final Pattern EXCLUDED_SETTINGS =
      Pattern.compile(
          "(?s)workload\\.(rate|topics\\..*\\.share)|groups\\..*\\.(consumers|max_rate|optional"
              + "|sink\\.(batch|pool|prefill)|external\\..*)");

  static Map<String, String> digests(Drill drill) {
    Map<String, String> sections = new TreeMap<>();
    DrillLoader.flat(drill)
        .forEach((key, value) -> {
          Matcher section = WORKER_SECTIONS.matcher(key);
          if (section.matches() && !EXCLUDED_SETTINGS.matcher(key).matches()) {
            // Only a file's name is compared, because its directory differs between machines.
            String setting = key + "=" + value.replaceFirst("^/.*/", "") + "\n";
            sections.merge(section.group(1), setting, String::concat);
          }
        });
    sections.replaceAll((name, text) -> UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString());
    return sections;
  }

  /** Returns the sections in which a worker's drill differs from the run's. */
  List<String> differences(Drill own) {
    Map<String, String> ownDigests = digests(own);
    return Stream.concat(digests.keySet().stream(), ownDigests.keySet().stream())
        .distinct()
        .filter(section -> !Objects.equals(digests.get(section), ownDigests.get(section)))
        .toList();
  }
}
