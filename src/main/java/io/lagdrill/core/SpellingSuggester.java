package io.lagdrill.core;

import io.lagdrill.core.unit.UnitParser;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests the known word that a misspelt one was meant to be. */
public final class SpellingSuggester {
  private static final int MAX_LISTED = 20;

  private SpellingSuggester() {}

  /** Returns a message such as {@code unknown key "partitons"; did you mean "partitions"?}. */
  public static String unknown(String what, String word, Collection<String> known) {
    String hint =
        nearest(word, known)
            .map(near -> "; did you mean " + UnitParser.quote(near) + "?")
            .orElse(
                known.isEmpty() || known.size() > MAX_LISTED
                    ? ""
                    : "; the choices are " + String.join(", ", known));
    return "unknown " + what + " " + UnitParser.quote(word) + hint;
  }

  /** Returns the closest known word, if one is within a typo's edit distance. */
  public static Optional<String> nearest(String word, Collection<String> known) {
    String plain = normalize(word);
    LevenshteinDistance distance =
        new LevenshteinDistance(plain.length() < 4 ? 1 : plain.length() < 10 ? 2 : 3);
    ToIntFunction<String> distanceTo = candidate -> distance.apply(plain, normalize(candidate));
    return known.stream()
        .filter(candidate -> distanceTo.applyAsInt(candidate) >= 0)
        .min(Comparator.comparingInt(distanceTo));
  }

  private static String normalize(String word) {
    return UnitParser.plain(word).replaceAll("[-_. ]", "");
  }
}
