package io.lagdrill.drill.file;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.file.YamlNode.Mapping;
import io.lagdrill.drill.file.YamlNode.Scalar;
import io.lagdrill.drill.file.YamlNode.Sequence;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Restores the secrets of a recorded drill from the same settings of the file that it came from.
 */
final class SecretRestorer {
  private final DrillOrigin origin;
  private final Map<String, String> environment;
  private final ValidationErrors errors;
  private @Nullable YamlNode source;
  private String sourceError = "";

  private SecretRestorer(
      DrillOrigin origin, Map<String, String> environment, ValidationErrors errors) {
    this.origin = origin;
    this.environment = environment;
    this.errors = errors;
  }

  static void restoreSecrets(
      Mapping recorded,
      DrillOrigin origin,
      Map<String, String> environment,
      ValidationErrors errors) {
    new SecretRestorer(origin, environment, errors).restore(recorded, List.of());
  }

  private YamlNode restore(YamlNode tree, List<String> path) {
    if (tree instanceof Mapping fields) {
      fields.values().replaceAll((key, value) -> restore(value, append(path, key)));
    } else if (tree instanceof Sequence list) {
      for (int i = 0; i < list.items().size(); i++) {
        YamlNode item = list.items().get(i);
        int inSource = path.equals(List.of("phases")) ? indexInSource(item, i) : i;
        list.items().set(i, restore(item, append(path, Integer.toString(inSource))));
      }
    } else if (tree instanceof Scalar text && text.orEmpty().contains(SecretRedactor.HIDDEN)) {
      return secret(text, path);
    }
    return tree;
  }

  /**
   * A run that drained a kept backlog has fewer phases than its file, so a phase is found by its
   * name.
   */
  private int indexInSource(YamlNode phase, int recordedIndex) {
    List<YamlNode> phases = source() instanceof Mapping root ? root.list("phases") : List.of();
    int index =
        phases.stream().map(SetOptions::phaseName).toList().indexOf(SetOptions.phaseName(phase));
    return index < 0 ? recordedIndex : index;
  }

  private YamlNode secret(Scalar hidden, List<String> path) {
    YamlNode found = source();
    for (String step : path) {
      if (found instanceof Mapping fields) {
        // A search stands where the file has a recovery.
        boolean search = path.getFirst().equals("phases") && step.equals(Phase.Kind.SEARCH.key());
        found = fields.values().get(search ? Phase.Kind.RECOVERY.key() : step);
      } else if (found instanceof Sequence list && step.matches("\\d+")) {
        int index = Integer.parseInt(step);
        found = index < list.items().size() ? list.items().get(index) : null;
      } else if (found instanceof Scalar text
          && step.matches("\\d+")
          && text.unresolved() == null) {
        String[] parts = text.orEmpty().split(",", -1);
        int index = Math.min(Integer.parseInt(step), parts.length - 1);
        found = new Scalar(parts[index].strip(), text.position(), text.variables(), null);
      }
    }
    String why;
    if (!(found instanceof Scalar text) || text.absent()) {
      why = sourceError.isEmpty() ? origin.file() + " no longer gives it" : sourceError;
    } else if (text.unresolved() != null) {
      why = text.unresolved();
    } else if (text.orEmpty().equals(SecretRedactor.HIDDEN)) {
      why = "it was given with --set";
    } else if (!hidden.orEmpty().equals(SecretRedactor.HIDDEN)
        && !withoutCredentials(text).equals(withoutCredentials(hidden))) {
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
    errors.add(
        hidden.position(),
        "%s is a secret and was not recorded, and %s; give it with --set %s=VALUE"
            .formatted(key, why, key));
    errors.markBroken(key);
    return hidden;
  }

  /** Returns a URL without its login and its parameters. */
  private static String withoutCredentials(Scalar url) {
    return url.orEmpty().replaceFirst("//[^/?]*@", "//").replaceFirst("\\?.*", "");
  }

  private YamlNode source() {
    if (source == null) {
      source = new Mapping(SourcePosition.NOWHERE);
      try {
        // Any other error that the file has by now does not concern this run.
        ValidationErrors ignored = new ValidationErrors();
        Mapping root = YamlReader.drill(text(), origin.file(), ignored);
        SetOptions.apply(origin.set(), root, ignored);
        source = VariableSubstitution.substitute(root, environment);
      } catch (UsageException e) {
        sourceError = origin.file() + " can no longer be read";
      }
    }
    return source;
  }

  private String text() {
    if (origin.bundled()) {
      return BundledDrills.text(origin.file());
    }
    Path file = Path.of(origin.file());
    return Files.isRegularFile(file) ? YamlReader.text(file) : "";
  }

  private static List<String> append(List<String> path, String step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }
}
