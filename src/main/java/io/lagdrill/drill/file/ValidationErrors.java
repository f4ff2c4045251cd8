package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.lagdrill.core.error.UsageException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * All that is wrong with a drill, gathered so that it is reported at once. Settings are known by
 * their dotted paths. One that could not be read is broken: a stand-in takes its place, and no
 * contradiction is reported around it.
 */
final class ValidationErrors {
  private static final int SHOWN = 50;

  private record Problem(SourcePosition where, String text) {}

  private final Set<Problem> found = new LinkedHashSet<>();
  private final Map<String, SourcePosition> places = new HashMap<>();
  private final NavigableSet<String> broken = new TreeSet<>();

  void add(SourcePosition position, String text) {
    found.add(new Problem(position, text));
  }

  void locate(String path, SourcePosition position) {
    places.put(path, position);
  }

  void markBroken(String path) {
    broken.add(path);
  }

  /** Whether the setting, a section around it or anything inside it could not be read. */
  boolean isBroken(String path) {
    for (String outer = path; !outer.isEmpty(); outer = parent(outer)) {
      if (broken.contains(outer)) {
        return true;
      }
    }
    return requireNonNullElse(broken.ceiling(path + "."), "").startsWith(path + ".");
  }

  /** Reports a contradiction at the setting, or at the nearest section that the file has. */
  void at(String path, String text) {
    if (isBroken(path)) {
      return;
    }
    String nearest = path;
    while (!nearest.isEmpty() && !places.containsKey(nearest)) {
      nearest = parent(nearest);
    }
    add(places.getOrDefault(nearest, SourcePosition.NOWHERE), text);
  }

  void require(boolean holds, String path, String text) {
    if (!holds) {
      at(path, text);
    }
  }

  /** Reports a name that is not among the known ones, unless those could not be read. */
  void requireKnown(String path, String what, String name, Collection<String> known) {
    if (!known.isEmpty() && !known.contains(name)) {
      at(path, SpellingSuggester.unknown(what, name, known));
    }
  }

  void refuseIfAny() {
    if (found.isEmpty()) {
      return;
    }
    String lines =
        found.stream()
            .sorted(
                Comparator.comparingInt((Problem problem) -> problem.where.line())
                    .thenComparingInt(problem -> problem.where.column()))
            .limit(SHOWN)
            .map(problem -> problem.where + ": " + problem.text.replaceAll("\\p{Cc}", "?"))
            .collect(joining("\n"));
    throw new UsageException(
        found.size() > SHOWN ? lines + "\nand " + (found.size() - SHOWN) + " more" : lines);
  }

  private static String parent(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('.')));
  }
}
