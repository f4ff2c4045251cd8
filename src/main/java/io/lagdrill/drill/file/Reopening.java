package io.lagdrill.drill.file;

import io.lagdrill.drill.file.Tree.Fields;
import io.lagdrill.drill.file.Tree.Items;
import io.lagdrill.drill.file.Tree.Text;
import io.lagdrill.error.Refusal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills the hidden values of a recorded drill from the same places in the file that it came from.
 */
final class Reopening {
  private final Origin origin;
  private final Map<String, String> environment;
  private final Problems problems;
  private @Nullable Tree source;
  private String trouble = "";

  private Reopening(Origin origin, Map<String, String> environment, Problems problems) {
    this.origin = origin;
    this.environment = environment;
    this.problems = problems;
  }

  static void restoreSecrets(
      Fields recorded, Origin origin, Map<String, String> environment, Problems problems) {
    new Reopening(origin, environment, problems).restore(recorded, List.of());
  }

  private Tree restore(Tree tree, List<String> path) {
    if (tree instanceof Fields fields) {
      fields.values().replaceAll((key, value) -> restore(value, with(path, key)));
    } else if (tree instanceof Items list) {
      for (int i = 0; i < list.items().size(); i++) {
        list.items().set(i, restore(list.items().get(i), with(path, Integer.toString(i))));
      }
    } else if (tree instanceof Text text && text.orEmpty().contains(Secrets.HIDDEN)) {
      return secret(text, path);
    }
    return tree;
  }

  private Tree secret(Text hidden, List<String> path) {
    Tree found = source();
    for (String step : path) {
      if (found instanceof Fields fields) {
        found = fields.values().get(step);
      } else if (found instanceof Items list && step.matches("\\d+")) {
        int index = Integer.parseInt(step);
        found = index < list.items().size() ? list.items().get(index) : null;
      } else if (found instanceof Text text && step.matches("\\d+") && text.unresolved() == null) {
        String[] parts = text.orEmpty().split(",", -1);
        int index = Math.min(Integer.parseInt(step), parts.length - 1);
        found = new Text(parts[index].strip(), text.where(), text.variables(), null);
      }
    }
    String why;
    if (!(found instanceof Text text) || text.absent()) {
      why = trouble.isEmpty() ? origin.file() + " no longer gives it" : trouble;
    } else if (text.unresolved() != null) {
      why = text.unresolved();
    } else if (text.orEmpty().equals(Secrets.HIDDEN)) {
      why = "it was given with --set";
    } else if (!hidden.orEmpty().equals(Secrets.HIDDEN) && !place(text).equals(place(hidden))) {
      why =
          "the run used "
              + hidden.value()
              + ", and "
              + origin.file()
              + " now gives another address";
    } else {
      return text;
    }
    String key = String.join(".", path);
    problems.add(
        hidden.where(),
        "%s is a secret and was not recorded, and %s; give it with --set %s=VALUE"
            .formatted(key, why, key));
    problems.markBroken(key);
    return hidden;
  }

  /** A URL without its login and its parameters. */
  private static String place(Text url) {
    return url.orEmpty().replaceFirst("//[^/?]*@", "//").replaceFirst("\\?.*", "");
  }

  private Tree source() {
    if (source == null) {
      source = new Fields(Where.NOWHERE);
      try {
        // Whatever else is wrong with that file by now does not concern this run.
        Problems ignored = new Problems();
        Fields root = YamlReader.drill(text(), origin.file(), ignored);
        Assignments.apply(origin.set(), root, ignored);
        source = Variables.substitute(root, environment);
      } catch (Refusal e) {
        trouble = origin.file() + " can no longer be read";
      }
    }
    return source;
  }

  private String text() {
    if (origin.bundled()) {
      return Bundled.text(origin.file());
    }
    Path file = Path.of(origin.file());
    return Files.isRegularFile(file) ? YamlReader.text(file) : "";
  }

  private static List<String> with(List<String> path, String step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }
}
