package io.lagdrill.drill.file;

import io.lagdrill.core.unit.UnitParser;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** What to say about a word that is none of the known ones. */
public final class SpellingSuggester {
  private static final int LISTED = 20;

  private SpellingSuggester() {}

  /** Such as {@code unknown key "partitons"; did you mean "partitions"?}. */
  public static String unknown(String what, String word, Collection<String> known) {
    String hint =
        nearest(word, known)
            .map(near -> "; did you mean " + UnitParser.quote(near) + "?")
            .orElse(
                known.isEmpty() || known.size() > LISTED
                    ? ""
                    : "; the choices are " + String.join(", ", known));
    return "unknown " + what + " " + UnitParser.quote(word) + hint;
  }

  /** The known word that is a slip of the hand away, if there is one. */
  public static Optional<String> nearest(String word, Collection<String> known) {
    String plain = bare(word);
    LevenshteinDistance distance =
        new LevenshteinDistance(plain.length() < 4 ? 1 : plain.length() < 10 ? 2 : 3);
    ToIntFunction<String> from = candidate -> distance.apply(plain, bare(candidate));
    return known.stream()
        .filter(candidate -> from.applyAsInt(candidate) >= 0)
        .min(Comparator.comparingInt(from));
  }

  private static String bare(String word) {
    return UnitParser.plain(word).replaceAll("[-_. ]", "");
  }
}
