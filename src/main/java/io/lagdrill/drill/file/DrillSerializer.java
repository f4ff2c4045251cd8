package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.Share;
import io.lagdrill.drill.ColdStart;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.Setting;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.TextTemplate;
import io.lagdrill.drill.file.YamlNode.Mapping;
import io.lagdrill.drill.file.YamlNode.Scalar;
import io.lagdrill.drill.file.YamlNode.Sequence;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns a drill back into a YAML tree, with its defaults and without its secrets. It is the reverse
 * of {@link DrillBinder}.
 */
final class DrillSerializer {
  private final SecretCollector secrets;

  private DrillSerializer(SecretCollector secrets) {
    this.secrets = secrets;
  }

  static Mapping tree(Drill drill, SecretCollector secrets) {
    Mapping root = new DrillSerializer(secrets).section(drill, SettingPath.ROOT);
    ServerAddresses.writeSandboxAddresses(root);
    root.values().values().removeIf(DrillSerializer::isEmpty);
    return root;
  }

  /** Returns each value under the key that {@code --set} takes for it. */
  static Map<String, String> flat(Drill drill) {
    Map<String, String> flat = new LinkedHashMap<>();
    Mapping root = tree(drill, new SecretCollector(Map.of()));
    Mapping phases = new Mapping(SourcePosition.NOWHERE);
    for (int i = 0; i < drill.phases().size(); i++) {
      Phase phase = drill.phases().get(i);
      Mapping settings = ((Mapping) root.list("phases").get(i)).section(phase.kind().key());
      settings.remove("name");
      phases.values().put(phase.name(), settings);
    }
    root.values().put("phases", phases);
    root.values()
        .forEach((key, tree) -> flatten(SettingKey.childType(Drill.class, key), key, tree, flat));
    return flat;
  }

  private static void flatten(Type type, String path, YamlNode tree, Map<String, String> flat) {
    if (tree instanceof Scalar text) {
      flat.put(path, text.orEmpty());
    } else if (tree instanceof Mapping fields) {
      if (type == SizeMix.class) {
        flat.put(
            path,
            fields.values().keySet().stream()
                .map(size -> size + ": " + fields.text(size))
                .collect(joining(", ", "{", "}")));
      } else {
        fields
            .values()
            .forEach((key, value) ->
                flatten(SettingKey.childType(type, key), path + "." + key, value, flat));
      }
    } else if (tree instanceof Sequence list) {
      Type element = SettingKey.childType(type, "");
      if (element != Expectation.class
          && list.items().stream().allMatch(Scalar.class::isInstance)) {
        flat.put(
            path,
            list.items().stream()
                .map(item -> ((Scalar) item).orEmpty())
                .collect(joining(", ", "[", "]")));
      } else {
        for (int i = 0; i < list.items().size(); i++) {
          flatten(element, path + "." + i, list.items().get(i), flat);
        }
      }
    }
  }

  private Mapping section(Object section, SettingPath path) {
    Mapping fields = new Mapping(SourcePosition.NOWHERE);
    for (SettingKey key : SettingKey.of(section.getClass()).values()) {
      Object value = key.valueIn(section);
      if (value != null) {
        YamlNode tree = value(key.type(), value, path.child(key));
        // Empty top-level sections stay for now, so the servers keep their order once they get an
        // address.
        if (!isEmpty(tree) || section instanceof Drill || key.nullable()) {
          fields.values().put(key.name(), tree);
        }
      }
    }
    return fields;
  }

  private static boolean isEmpty(YamlNode tree) {
    return (tree instanceof Mapping fields && fields.values().isEmpty())
        || (tree instanceof Sequence list && list.items().isEmpty());
  }

  private YamlNode value(Type type, Object value, SettingPath path) {
    Mapping fields = new Mapping(SourcePosition.NOWHERE);
    if (value instanceof ColdStart cold && cold.mode() == ColdStart.Mode.COMMAND) {
      return value(type, cold.command(), path);
    }
    if (value instanceof List<?> list) {
      List<YamlNode> items = new ArrayList<>();
      for (int i = 0; i < list.size(); i++) {
        SettingPath item = path.entry(i);
        items.add(
            path.content() == Setting.Content.COMMAND
                ? text(
                    secrets.argument(
                        item.dotted(),
                        (String) list.get(i),
                        i == 0 ? "" : (String) list.get(i - 1)))
                : value(SettingKey.element(type), list.get(i), item));
      }
      return new Sequence(items, SourcePosition.NOWHERE);
    }
    if (value instanceof Map<?, ?> map) {
      map.forEach((name, each) -> {
        SettingPath entry = path.entry(name);
        fields
            .values()
            .put(
                entry.name(),
                path.content().isKafkaSettings()
                    ? text(secrets.clientSetting(entry.dotted(), entry.name(), (String) each))
                    : value(SettingKey.element(type), each, entry));
      });
      return fields;
    }
    if (value instanceof Phase.ConsumersByGroup consumers && !consumers.named().isEmpty()) {
      consumers
          .named()
          .forEach((group, one) ->
              fields.put(group, ScalarType.CONSUMERS.text(Phase.ConsumersByGroup.all(one))));
      return fields;
    }
    if (value instanceof Phase phase) {
      fields.values().put(phase.kind().key(), section(phase, path));
      return fields;
    }
    if (value instanceof SizeMix mix && mix.entries().size() > 1) {
      mix.entries()
          .forEach(entry ->
              fields.put(new Bytes(entry.bytes()).text(), new Share(entry.share()).text()));
      return fields;
    }
    if (value instanceof Expectation expectation && expectation.during().isEmpty()) {
      return text(expectation.that().text());
    }
    return SettingKey.of(type).isEmpty() ? text(leaf(type, value, path)) : section(value, path);
  }

  private String leaf(Type type, Object value, SettingPath path) {
    return switch (value) {
      case Secret secret ->
          path.content().isServerUrl()
              ? secrets.url(secret.reveal())
              : secrets.hide(secret.reveal());
      case String text -> secrets.text(path.dotted(), text);
      // JSON with a URL and an email address looks like a URL with a password, so only variables
      // count.
      case Template template ->
          secrets.text(path.dotted(), "").isEmpty()
              ? template.text()
              : secrets.hide(template.text());
      case TextTemplate header -> secrets.header(path.dotted(), path.name(), header.text());
      case SizeMix mix -> new Bytes(mix.largestBytes()).text();
      case Guard.Condition condition -> condition.text();
      case Expectation.Claim claim -> claim.text();
      case Enum<?> constant -> ScalarType.word(constant);
      default -> requireNonNull(ScalarType.of(type)).text(value);
    };
  }

  private static Scalar text(String text) {
    return new Scalar(text, SourcePosition.NOWHERE);
  }
}
