package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.lagdrill.core.SpellingSuggester;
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
 * Collects a drill's errors so that they are reported together. Settings are identified by their
 * dotted paths. A setting that could not be read is marked as broken: a placeholder replaces it,
 * and errors that might follow from it are suppressed.
 */
final class ValidationErrors {
  private static final int MAX_SHOWN = 50;

  private record Problem(SourcePosition position, String text) {}

  private final Set<Problem> problems = new LinkedHashSet<>();
  private final Map<String, SourcePosition> positions = new HashMap<>();
  private final NavigableSet<String> broken = new TreeSet<>();

  void add(SourcePosition position, String text) {
    problems.add(new Problem(position, text));
  }

  void locate(String path, SourcePosition position) {
    positions.put(path, position);
  }

  void markBroken(String path) {
    broken.add(path);
  }

  /** Returns whether the setting, a section around it or anything inside it could not be read. */
  boolean isBroken(String path) {
    for (String outer = path; !outer.isEmpty(); outer = parent(outer)) {
      if (broken.contains(outer)) {
        return true;
      }
    }
    return requireNonNullElse(broken.ceiling(path + "."), "").startsWith(path + ".");
  }

  /** Reports an error at a setting, or at the nearest enclosing section that the file has. */
  void at(String path, String text) {
    if (isBroken(path)) {
      return;
    }
    String nearest = path;
    while (!nearest.isEmpty() && !positions.containsKey(nearest)) {
      nearest = parent(nearest);
    }
    add(positions.getOrDefault(nearest, SourcePosition.NOWHERE), text);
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

  void throwIfAny() {
    if (problems.isEmpty()) {
      return;
    }
    String lines =
        problems.stream()
            .sorted(
                Comparator.comparingInt((Problem problem) -> problem.position.line())
                    .thenComparingInt(problem -> problem.position.column()))
            .limit(MAX_SHOWN)
            .map(problem -> problem.position + ": " + problem.text.replaceAll("\\p{Cc}", "?"))
            .collect(joining("\n"));
    throw new UsageException(
        problems.size() > MAX_SHOWN
            ? lines + "\nand " + (problems.size() - MAX_SHOWN) + " more"
            : lines);
  }

  private static String parent(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('.')));
  }
}
