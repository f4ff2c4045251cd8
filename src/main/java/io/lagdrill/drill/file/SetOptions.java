package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.core.unit.Share;
import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.ColdStart;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.file.YamlNode.Mapping;
import io.lagdrill.drill.file.YamlNode.Scalar;
import io.lagdrill.drill.file.YamlNode.Sequence;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code --set KEY=VALUE} to a YAML tree. The declarations decide where a key is split,
 * since names and Kafka's settings hold dots of their own. A group, topic or phase must exist to be
 * changed, so a typo never adds one.
 */
final class SetOptions {
  private final String value;
  private final SourcePosition position;
  private final ValidationErrors errors;

  private SetOptions(String value, SourcePosition position, ValidationErrors errors) {
    this.value = value;
    this.position = position;
    this.errors = errors;
  }

  static void apply(List<String> assignments, Mapping root, ValidationErrors errors) {
    for (String assignment : assignments) {
      int equals = assignment.indexOf('=');
      if (equals < 1) {
        errors.add(
            new SourcePosition("--set", 0, 0),
            "write KEY=VALUE, such as groups.orders.consumers=8");
        continue;
      }
      String key = assignment.substring(0, equals).strip();
      SourcePosition position = new SourcePosition("--set " + key.replaceAll("\\p{Cc}", "?"), 0, 0);
      try {
        new SetOptions(assignment.substring(equals + 1), position, errors)
            .descend(Drill.class, root, key.replaceAll("\\[(\\d+)]", ".$1"));
      } catch (IllegalArgumentException e) {
        errors.add(position, String.valueOf(e.getMessage()));
      }
    }
  }

  /** Redacts an assignment's value, but keeps an empty one empty. */
  static String withoutValue(String assignment) {
    int value = assignment.indexOf('=') + 1;
    return assignment.substring(0, value)
        + (value == assignment.length() ? "" : SecretRedactor.HIDDEN);
  }

  /** Returns the node that replaces {@code tree}, or null to remove it. */
  private @Nullable YamlNode descend(Type type, @Nullable YamlNode tree, String path) {
    Class<?> raw = SettingKey.raw(type);
    if (path.isEmpty()) {
      return replacement(raw);
    }
    if (raw == List.class) {
      Sequence list =
          tree instanceof Sequence items ? items : new Sequence(new ArrayList<>(), position);
      inList(SettingKey.element(type), list.items(), path);
      return list;
    }
    Mapping fields = tree instanceof Mapping existing ? existing : new Mapping(position);
    if (raw == Expectation.class && tree instanceof Scalar) {
      fields.put("that", tree.position(), tree);
    }
    if (raw == SizeMix.class) {
      change(fields, path, Share.class, "");
    } else if (raw == Phase.ConsumersByGroup.class) {
      if (tree instanceof Scalar all
          && !all.absent()
          && !UnitParser.plain(all.orEmpty()).equals("paused")) {
        throw new IllegalArgumentException(
            "consumers has one value for all groups here; set it to a whole map, such as {billing:"
                + " paused, search: running}");
      }
      change(fields, path, String.class, "");
    } else if (raw == Map.class) {
      inMap(SettingKey.element(type), fields, path);
    } else if (raw == Phase.class) {
      String kind = kindOf(tree);
      change(fields, kind, SettingKey.phases().getOrDefault(kind, Phase.Steady.class), path);
    } else {
      Map<String, SettingKey> keys = SettingKey.of(raw);
      String head = head(path);
      SettingKey key = keys.get(head);
      if (key == null) {
        throw new IllegalArgumentException(SpellingSuggester.unknown("key", head, keys.keySet()));
      }
      change(fields, head, key.type(), rest(path, head));
    }
    return value.isEmpty() && !(tree instanceof Mapping) && fields.values().isEmpty()
        ? tree
        : fields;
  }

  private @Nullable YamlNode replacement(Class<?> type) {
    if (value.isEmpty()) {
      return null;
    }
    boolean structured =
        (ScalarType.of(type) == null
                || type == ColdStart.class
                || type == Phase.ConsumersByGroup.class)
            && type != Template.class
            && value.strip().matches("(?s)[\\[{].*");
    return structured ? YamlReader.value(value, position, errors) : new Scalar(value, position);
  }

  private void change(Mapping fields, String key, Type type, String rest) {
    YamlNode changed = descend(type, fields.values().get(key), rest);
    if (changed == null) {
      fields.remove(key);
    } else {
      fields.put(
          key, rest.isEmpty() ? position : fields.keys().getOrDefault(key, position), changed);
    }
  }

  private void inMap(Type element, Mapping fields, String path) {
    if (SettingKey.of(element).isEmpty()) {
      change(fields, path, element, "");
      return;
    }
    List<String> names = List.copyOf(fields.values().keySet());
    String name = longestName(path, names);
    if (name != null) {
      change(fields, name, element, rest(path, name));
    } else if (head(path).equals("*")) {
      names.forEach(each -> change(fields, each, element, rest(path, "*")));
    } else if (value.strip().startsWith("{")) {
      change(fields, path, element, "");
    } else {
      throw new IllegalArgumentException(SpellingSuggester.unknown("name", head(path), names));
    }
  }

  private void inList(Type element, List<YamlNode> items, String path) {
    List<String> names = new ArrayList<>();
    List<String> kinds = new ArrayList<>();
    if (element == Phase.class) {
      for (YamlNode item : items) {
        kinds.add(kindOf(item));
        names.add(phaseName(item));
      }
    }
    String named = longestName(path, names);
    String head = requireNonNullElse(named, head(path));
    String rest = rest(path, head);
    if (head.equals(Integer.toString(items.size())) && rest.isEmpty()) {
      items.add(new Scalar(null, position));
    }
    boolean found = false;
    for (int i = items.size() - 1; i >= 0; i--) {
      boolean selected =
          named != null
              ? names.get(i).equals(named)
              : head.equals("*")
                  || head.equals(Integer.toString(i))
                  || (i < kinds.size() && kinds.get(i).equals(head));
      if (selected) {
        found = true;
        YamlNode changed = descend(element, items.get(i), rest);
        if (changed == null) {
          items.remove(i);
        } else {
          items.set(i, changed);
        }
      }
    }
    if (!found) {
      throw new IllegalArgumentException(
          names.isEmpty()
              ? "no entry %s: the list has %d, numbered from 0"
                  .formatted(UnitParser.quote(head), items.size())
              : SpellingSuggester.unknown("phase", head, names));
    }
  }

  /** Returns the name of a phase, which is its kind unless it has one of its own. */
  static String phaseName(YamlNode phase) {
    String kind = kindOf(phase);
    String name = phase instanceof Mapping fields ? fields.section(kind).text("name") : "";
    return name.isEmpty() ? kind : name;
  }

  private static String kindOf(@Nullable YamlNode phase) {
    return phase instanceof Mapping fields
        ? fields.values().keySet().stream().findFirst().orElse("")
        : phase instanceof Scalar text ? text.orEmpty() : "";
  }

  private static @Nullable String longestName(String path, List<String> names) {
    return names.stream()
        .filter(name -> path.equals(name) || path.startsWith(name + "."))
        .max(Comparator.comparingInt(String::length))
        .orElse(null);
  }

  private static String head(String path) {
    return path.split("\\.", 2)[0];
  }

  private static String rest(String path, String head) {
    return path.substring(Math.min(path.length(), head.length() + 1));
  }
}
