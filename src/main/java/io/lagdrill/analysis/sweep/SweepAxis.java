package io.lagdrill.analysis.sweep;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One {@code --vary}: a key of the drill file, and the values to try. */
public record SweepAxis(String key, List<String> values) {
  private static final int MAX_POINTS = 200;

  /** Reads {@code KEY=A,B,C}. A comma inside brackets belongs to its value. */
  public static SweepAxis parse(String text) {
    int equals = text.indexOf('=');
    if (equals < 1) {
      throw new UsageException("--vary takes KEY=A,B,C, such as groups.orders.consumers=4,8,16");
    }
    String key = text.substring(0, equals).strip();
    List<String> values = new ArrayList<>();
    int depth = 0;
    int from = equals + 1;
    for (int at = from; at <= text.length(); at++) {
      char letter = at == text.length() ? ',' : text.charAt(at);
      depth += "[{".indexOf(letter) >= 0 ? 1 : "]}".indexOf(letter) >= 0 ? -1 : 0;
      if (letter == ',' && (depth == 0 || at == text.length())) {
        values.add(text.substring(from, at).strip());
        from = at + 1;
      }
    }
    if (values.contains("")) {
      throw new UsageException("--vary " + key + " has an empty value");
    }
    if (Set.copyOf(values).size() < values.size()) {
      throw new UsageException(
          "--vary " + key + " has a value twice; --repeat runs each point again");
    }
    return new SweepAxis(key, List.copyOf(values));
  }

  /** Returns every combination of the values, with the last axis changing fastest. */
  static List<Map<String, String>> grid(List<SweepAxis> axes) {
    double size = axes.stream().mapToDouble(axis -> axis.values.size()).reduce(1, (a, b) -> a * b);
    if (size > MAX_POINTS) {
      throw new UsageException(
          "these values make %s points; the limit is %d"
              .formatted(HumanFormat.count(size), MAX_POINTS));
    }
    List<Map<String, String>> grid = List.of(Map.of());
    for (SweepAxis axis : axes) {
      List<Map<String, String>> wider = new ArrayList<>();
      for (Map<String, String> earlier : grid) {
        for (String value : axis.values) {
          Map<String, String> settings = new LinkedHashMap<>(earlier);
          if (settings.put(axis.key, value) != null) {
            throw new UsageException(
                "--vary " + axis.key + " is given twice; list all its values in one");
          }
          wider.add(settings);
        }
      }
      grid = wider;
    }
    return grid;
  }

  /**
   * Returns the assignment for {@code --set}. A key that names no group or topic stands for all of
   * them.
   */
  static String assignment(String key, String value) {
    String all =
        key.matches("consumers|max_rate|work|(sink|consumer)\\..+")
            ? "groups.*."
            : key.equals("partitions")
                ? "workload.topics.*."
                : key.matches("producers|producer\\..+") ? "workload." : "";
    return all + key + "=" + value;
  }
}
