package io.lagdrill.runtime.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;

/**
 * Tells a worker whether a run is of the drill that it has. A worker takes addresses, secrets and
 * names from its own drill file, so nothing on the control topic can point it elsewhere.
 *
 * @param cluster the id of the cluster under test
 * @param backlog the run that the topics are named after
 * @param digests of the settings that workers act on and orders do not carry, by section
 */
record DrillFingerprint(
    String drill, String cluster, String backlog, int brokers, Map<String, String> digests) {
  private static final Pattern ACTED_ON =
      Pattern.compile("(?s)(workload|groups|breaker|topic_prefix)(\\..*)?");
  private static final Pattern NOT_FROM_THE_FILE =
      Pattern.compile(
          "(?s)workload\\.(rate|topics\\..*\\.share)|groups\\..*\\.(consumers|max_rate|optional"
              + "|sink\\.(batch|pool|prefill)|external\\..*)");

  static Map<String, String> digests(Drill drill) {
    Map<String, String> sections = new TreeMap<>();
    DrillLoader.flat(drill)
        .forEach(
            (key, value) -> {
              Matcher section = ACTED_ON.matcher(key);
              if (section.matches() && !NOT_FROM_THE_FILE.matcher(key).matches()) {
                // A file lies in another folder on each machine.
                String setting = key + "=" + value.replaceFirst("^/.*/", "") + "\n";
                sections.merge(section.group(1), setting, String::concat);
              }
            });
    sections.replaceAll((name, text) -> UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString());
    return sections;
  }

  static String clusterOf(KafkaAccess kafka) {
    try (Admin admin = kafka.admin()) {
      return String.valueOf(
          KafkaAccess.await(admin.describeCluster().clusterId(), "describe the cluster"));
    }
  }

  /** The sections in which a worker's drill is not the run's. */
  List<String> differences(Drill own) {
    Map<String, String> others = digests(own);
    return Stream.concat(digests.keySet().stream(), others.keySet().stream())
        .distinct()
        .filter(section -> !Objects.equals(digests.get(section), others.get(section)))
        .toList();
  }
}
