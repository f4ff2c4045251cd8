package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.file.YamlNode.Mapping;
import io.lagdrill.drill.file.YamlNode.Scalar;
import io.lagdrill.drill.file.YamlNode.Sequence;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A drill file made fit to run on other machines: {@code --set} applied, comments dropped, no value
 * taken from this environment, and the files that it names looked for in one folder.
 *
 * @param drill for its figures only, since stand-ins replace addresses that are not known here
 * @param variables those that the text uses, and whether each must be set
 * @param files the local files that must travel, by their names in the folder
 */
public record ExportedDrill(
    Drill drill, String text, Map<String, Boolean> variables, Map<String, String> files) {
  /** Stands for a variable's value while a text is searched for secrets. */
  private static final String MARK = "FROM0ENVIRONMENT0";

  public static ExportedDrill of(
      Path file, DrillOverrides overrides, Map<String, String> environment, String folder) {
    ValidationErrors errors = new ValidationErrors();
    Mapping root = YamlReader.drill(YamlReader.text(file), file.toString(), errors);
    SetOptions.apply(overrides.set(), root, errors);
    errors.refuseIfAny();
    Walk walk = new Walk(file.toAbsolutePath().resolveSibling(""), folder, environment, errors);
    walk.visit(Drill.class, root, "");
    List<String> set = Stream.concat(overrides.set().stream(), walk.standIns.stream()).toList();
    Drill drill =
        DrillLoader.load(file, new DrillOverrides(set, overrides.scale(), false), environment)
            .drill();
    errors.refuseIfAny();
    return new ExportedDrill(
        drill, YamlWriter.writeWithVariables(root), walk.variables, walk.files);
  }

  /** Goes through the tree beside the declarations of its settings. */
  private static final class Walk {
    final Map<String, Boolean> variables = new TreeMap<>();
    final Map<String, String> files = new TreeMap<>();
    final List<String> standIns = new ArrayList<>();
    private final Path here;
    private final String folder;
    private final Map<String, String> environment;
    private final ValidationErrors errors;
    private String previous = "";

    Walk(Path here, String folder, Map<String, String> environment, ValidationErrors errors) {
      this.here = here;
      this.folder = folder;
      this.environment = environment;
      this.errors = errors;
    }

    YamlNode visit(Type type, YamlNode tree, String path) {
      String prefix = path.isEmpty() ? "" : path + ".";
      Type element = type instanceof ParameterizedType ? SettingKey.element(type) : Object.class;
      if (tree instanceof Mapping fields) {
        fields
            .values()
            .replaceAll(
                (name, value) -> {
                  SettingKey key = SettingKey.of(type).get(name);
                  return visit(key == null ? element : key.type(), value, prefix + name);
                });
      } else if (tree instanceof Sequence list) {
        for (int i = 0; i < list.items().size(); i++) {
          list.items().set(i, visit(element, list.items().get(i), prefix + i));
        }
      } else if (tree instanceof Scalar text && !text.absent()) {
        return leaf(SettingKey.raw(type), text, path);
      }
      return tree;
    }

    private Scalar leaf(Class<?> type, Scalar text, String path) {
      Scalar known = (Scalar) VariableSubstitution.substitute(text, environment);
      if (type == Path.class && known.unresolved() == null && !known.absent()) {
        return travelling(text, known, path);
      }
      Map<String, String> marks = new HashMap<>();
      VariableSubstitution.used(text.orEmpty())
          .forEach(
              (name, required) -> {
                variables.merge(name, required, Boolean::logicalOr);
                marks.put(name, required ? MARK : "");
              });
      String written = ((Scalar) VariableSubstitution.substitute(text, marks)).orEmpty();
      if (secretsIn(type, written, path).stream().anyMatch(secret -> !secret.contains(MARK))) {
        errors.add(
            text.position(),
            path
                + " holds a secret, which a ConfigMap would show to anyone; write ${NAME} in its"
                + " place");
      }
      previous = written;
      if (known.unresolved() != null) {
        standIn(type, path, written).ifPresent(value -> standIns.add(path + "=" + value));
      }
      return text;
    }

    private Scalar travelling(Scalar text, Scalar known, String path) {
      boolean ofFile = text.position().inFile() && known.variables().isEmpty();
      Path local = (ofFile ? here : Path.of("")).resolve(known.orEmpty()).toAbsolutePath();
      String name = String.valueOf(local.getFileName()).replaceAll("[^\\w.-]", "_");
      String other = files.put(name, local.normalize().toString());
      if (other != null && !other.equals(files.get(name))) {
        errors.add(text.position(), path + " is a second file called " + name + "; rename one");
      }
      return new Scalar(folder + "/" + name, text.position());
    }

    private Set<String> secretsIn(Class<?> type, String value, String path) {
      SecretCollector secrets = new SecretCollector(Map.of());
      if (type == Secret.class) {
        boolean address = path.endsWith(".url") || path.endsWith(".http");
        String unused = address ? secrets.url(value) : secrets.hide(value);
      } else if (path.matches(".*\\.(properties|producer|consumer|config)\\..*")) {
        secrets.clientSetting(
            path, path.replaceFirst(".*?(properties|producer|consumer|config)\\.", ""), value);
      } else if (type == Template.class) {
        // The parameters of a URL in a message are its content.
        secrets.argument(path, value.replaceAll("[?#]", " "), previous);
      } else {
        secrets.argument(path, value, previous);
      }
      return secrets.found();
    }

    /** Addresses and secrets need not be known where the drill is only checked. */
    private static Optional<String> standIn(Class<?> type, String path, String written) {
      if (path.endsWith(".bootstrap")
          || path.matches("metrics\\.(node_exporters|jmx\\.brokers).*")) {
        return Optional.of("elsewhere.invalid:1");
      }
      if (type == Secret.class) {
        return Optional.of(
            (path.equals("postgres.url") ? "postgresql" : "https") + "://elsewhere.invalid/x");
      }
      if (type == Path.class) {
        return path.endsWith("properties_file") ? Optional.of("") : Optional.empty();
      }
      boolean anyText = path.matches(".*\\.(user|properties\\..*|(run|undo|pause|resume)\\.\\d+)");
      return anyText ? Optional.of(written) : Optional.empty();
    }
  }
}
