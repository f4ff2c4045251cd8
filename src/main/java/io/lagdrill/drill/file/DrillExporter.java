package io.lagdrill.drill.file;

import io.lagdrill.drill.ColdStart;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.Setting.Content;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.TextTemplate;
import io.lagdrill.drill.file.YamlNode.Mapping;
import io.lagdrill.drill.file.YamlNode.Scalar;
import io.lagdrill.drill.file.YamlNode.Sequence;
import io.lagdrill.drill.schema.SchemaFiles;
import io.lagdrill.drill.value.FormatException;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Walks a drill's YAML tree for {@link ExportedDrill}. It collects the variables and files that the
 * drill uses, points file paths at the folder on the other machine, and reports literal secrets.
 */
final class DrillExporter {
  /** This replaces each required variable while a text is searched for secrets. */
  private static final String VARIABLE_MARKER = "FROM0ENVIRONMENT0";

  final Map<String, Boolean> variables = new TreeMap<>();
  final Map<String, String> files = new TreeMap<>();

  /** These {@code --set} options replace settings whose variables are not set on this machine. */
  final List<String> placeholders = new ArrayList<>();

  private final Path localFolder;
  private final String remoteFolder;
  private final Map<String, String> environment;
  private final ValidationErrors errors;
  private String previousText = "";

  DrillExporter(
      Path localFolder,
      String remoteFolder,
      Map<String, String> environment,
      ValidationErrors errors) {
    this.localFolder = localFolder;
    this.remoteFolder = remoteFolder;
    this.environment = environment;
    this.errors = errors;
  }

  /** Edits maps and lists in place, and returns the node that replaces the given one. */
  YamlNode visit(Type type, YamlNode node, SettingPath path) {
    if (node instanceof Mapping mapping) {
      mapping
          .values()
          .replaceAll((name, value) -> {
            if (type == Phase.class) {
              return visit(SettingKey.phases().getOrDefault(name, Object.class), value, path);
            }
            SettingKey key = SettingKey.of(type).get(name);
            return visit(
                SettingKey.childType(type, name),
                value,
                key == null ? path.entry(name) : path.child(key));
          });
    } else if (node instanceof Sequence list) {
      for (int i = 0; i < list.items().size(); i++) {
        // A list of brokers, or a cold command, is one setting, whose entries --set cannot reach.
        boolean whole = type == String.class || type == ColdStart.class;
        Type element = type == ColdStart.class ? type : SettingKey.childType(type, "");
        list.items().set(i, visit(element, list.items().get(i), whole ? path : path.entry(i)));
      }
    } else if (node instanceof Scalar scalar && !scalar.absent()) {
      return visitScalar(SettingKey.raw(type), scalar, path);
    }
    return node;
  }

  private Scalar visitScalar(Class<?> type, Scalar scalar, SettingPath path) {
    Scalar resolved = (Scalar) VariableSubstitution.substitute(scalar, environment);
    if (type == Path.class && resolved.unresolved() == null && !resolved.absent()) {
      return relocateFile(resolved, path);
    }
    Map<String, String> markers = new HashMap<>();
    VariableSubstitution.used(scalar.orEmpty())
        .forEach((name, required) -> {
          variables.merge(name, required, Boolean::logicalOr);
          markers.put(name, required ? VARIABLE_MARKER : "");
        });
    String text = ((Scalar) VariableSubstitution.substitute(scalar, markers)).orEmpty();
    if (secretsIn(type, text, path).stream()
        .anyMatch(secret -> !secret.contains(VARIABLE_MARKER))) {
      errors.add(
          scalar.position(),
          path.dotted()
              + " holds a secret, which a ConfigMap would show to anyone; write ${NAME} in its"
              + " place");
    }
    previousText = text;
    if (resolved.unresolved() != null) {
      placeholder(type, path.content(), text)
          .ifPresent(value -> placeholders.add(path.dotted() + "=" + value));
    }
    return scalar;
  }

  private Scalar relocateFile(Scalar file, SettingPath path) {
    boolean relativeToDrill = file.position().inFile() && file.variables().isEmpty();
    Path local =
        (relativeToDrill ? localFolder : Path.of("")).resolve(file.orEmpty()).toAbsolutePath();
    if (path.name().endsWith("schema")) {
      try {
        // A schema finds the files that it refers to beside it, by their names.
        SchemaFiles.read(local)
            .others()
            .values()
            .forEach(other -> addFile(other.toAbsolutePath(), file, path));
      } catch (FormatException e) {
        errors.add(file.position(), path.name() + ": " + e.getMessage());
      }
    }
    return new Scalar(remoteFolder + "/" + addFile(local, file, path), file.position());
  }

  private String addFile(Path local, Scalar file, SettingPath path) {
    String name = String.valueOf(local.getFileName()).replaceAll("[^\\w.-]", "_");
    String other = files.put(name, local.normalize().toString());
    if (other != null && !other.equals(files.get(name))) {
      errors.add(
          file.position(), path.dotted() + " is a second file called " + name + "; rename one");
    }
    return name;
  }

  private Set<String> secretsIn(Class<?> type, String text, SettingPath path) {
    SecretCollector secrets = new SecretCollector(Map.of());
    if (path.content().isServerUrl() || path.content() == Content.REQUEST_URL) {
      secrets.url(text);
    } else if (type == Secret.class) {
      secrets.hide(text);
    } else if (path.content().isKafkaSettings() || isAnchoredKafkaSetting(path)) {
      secrets.clientSetting(path.dotted(), path.name(), text);
    } else if (type == TextTemplate.class) {
      secrets.header(path.dotted(), path.name(), text);
    } else if (type == Template.class) {
      // The parameters of a URL inside a message are content and not credentials.
      secrets.argument(path.dotted(), text.replaceAll("[?#]", " "), previousText);
    } else {
      secrets.argument(path.dotted(), text, previousText);
    }
    return secrets.found();
  }

  /** An {@code x-} block is exported but has no declarations. Only Kafka's settings have dots. */
  private static boolean isAnchoredKafkaSetting(SettingPath path) {
    return DrillBinder.isExtension(path.dotted()) && path.name().contains(".");
  }

  /** Returns a valid value for a setting that only the pods need to know, such as an address. */
  private static Optional<String> placeholder(Class<?> type, Content content, String text) {
    String webUrl = "https://elsewhere.invalid/x";
    return switch (content) {
      case HOST_AND_PORT -> Optional.of("elsewhere.invalid:1");
      case DATABASE_URL -> Optional.of("postgresql://elsewhere.invalid/x");
      case SERVER_URL, REQUEST_URL -> Optional.of(webUrl);
      case PROPERTIES_FILE -> Optional.of("");
      case COMMAND -> Optional.of(type == ColdStart.class ? "false" : text);
      case CONNECTION_SETTINGS, FREE_TEXT -> Optional.of(text);
      case CLIENT_SETTINGS, TOPIC_SETTINGS -> Optional.empty();
      // A URL is valid as a webhook, and as any password or token too.
      case INHERITED -> type == Secret.class ? Optional.of(webUrl) : Optional.empty();
    };
  }
}
