package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.file.Tree.Fields;
import io.lagdrill.drill.file.Tree.Items;
import io.lagdrill.drill.file.Tree.Text;
import io.lagdrill.unit.Share;
import io.lagdrill.unit.Typed;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code --set KEY=VALUE} to a tree. The declarations guide the way down, since names and
 * Kafka's settings hold dots of their own. A group, topic or phase must exist to be changed, so a
 * slip of the hand never adds one.
 */
final class Assignments {
  private final String value;
  private final Where where;
  private final Problems problems;

  private Assignments(String value, Where where, Problems problems) {
    this.value = value;
    this.where = where;
    this.problems = problems;
  }

  static void apply(List<String> assignments, Fields root, Problems problems) {
    for (String assignment : assignments) {
      int equals = assignment.indexOf('=');
      if (equals < 1) {
        problems.add(
            new Where("--set", 0, 0), "write KEY=VALUE, such as groups.orders.consumers=8");
        continue;
      }
      String key = assignment.substring(0, equals).strip();
      Where where = new Where("--set " + key.replaceAll("\\p{Cc}", "?"), 0, 0);
      try {
        new Assignments(assignment.substring(equals + 1), where, problems)
            .descend(Drill.class, root, key.replaceAll("\\[(\\d+)]", ".$1"));
      } catch (IllegalArgumentException e) {
        problems.add(where, String.valueOf(e.getMessage()));
      }
    }
  }

  /** The assignment with nothing of its value but whether it is empty. */
  static String withoutValue(String assignment) {
    int value = assignment.indexOf('=') + 1;
    return assignment.substring(0, value) + (value == assignment.length() ? "" : Secrets.HIDDEN);
  }

  /** Returns what takes the place of {@code tree}; null drops it. */
  private @Nullable Tree descend(Type type, @Nullable Tree tree, String path) {
    Class<?> raw = Key.raw(type);
    if (path.isEmpty()) {
      return replacement(raw);
    }
    if (raw == List.class) {
      Items list = tree instanceof Items items ? items : new Items(new ArrayList<>(), where);
      inList(Key.element(type), list.items(), path);
      return list;
    }
    Fields fields = tree instanceof Fields existing ? existing : new Fields(where);
    if (raw == Expectation.class && tree instanceof Text) {
      fields.put("that", tree.where(), tree);
    }
    if (raw == SizeMix.class) {
      change(fields, path, Share.class, "");
    } else if (raw == Map.class) {
      inMap(Key.element(type), fields, path);
    } else if (raw == Phase.class) {
      String kind = kindOf(tree);
      change(fields, kind, Key.phases().getOrDefault(kind, Phase.Steady.class), path);
    } else {
      Map<String, Key> keys = Key.of(raw);
      String head = head(path);
      Key key = keys.get(head);
      if (key == null) {
        throw new IllegalArgumentException(Suggestion.unknown("key", head, keys.keySet()));
      }
      change(fields, head, key.type(), rest(path, head));
    }
    return value.isEmpty() && !(tree instanceof Fields) && fields.values().isEmpty()
        ? tree
        : fields;
  }

  private @Nullable Tree replacement(Class<?> type) {
    if (value.isEmpty()) {
      return null;
    }
    boolean structured =
        Scalar.of(type) == null && type != Template.class && value.strip().matches("(?s)[\\[{].*");
    return structured ? YamlReader.value(value, where, problems) : new Text(value, where);
  }

  private void change(Fields fields, String key, Type type, String rest) {
    Tree changed = descend(type, fields.values().get(key), rest);
    if (changed == null) {
      fields.remove(key);
    } else {
      fields.put(key, rest.isEmpty() ? where : fields.keys().getOrDefault(key, where), changed);
    }
  }

  private void inMap(Type element, Fields fields, String path) {
    if (Key.of(element).isEmpty()) {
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
      throw new IllegalArgumentException(Suggestion.unknown("name", head(path), names));
    }
  }

  private void inList(Type element, List<Tree> items, String path) {
    List<String> names = new ArrayList<>();
    List<String> kinds = new ArrayList<>();
    if (element == Phase.class) {
      for (Tree item : items) {
        String kind = kindOf(item);
        String name = item instanceof Fields fields ? fields.section(kind).text("name") : "";
        kinds.add(kind);
        names.add(name.isEmpty() ? kind : name);
      }
    }
    String named = longestName(path, names);
    String head = requireNonNullElse(named, head(path));
    String rest = rest(path, head);
    if (head.equals(Integer.toString(items.size())) && rest.isEmpty()) {
      items.add(new Text(null, where));
    }
    boolean found = false;
    for (int i = items.size() - 1; i >= 0; i--) {
      boolean picked =
          named != null
              ? names.get(i).equals(named)
              : head.equals("*")
                  || head.equals(Integer.toString(i))
                  || (i < kinds.size() && kinds.get(i).equals(head));
      if (picked) {
        found = true;
        Tree changed = descend(element, items.get(i), rest);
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
                  .formatted(Typed.quote(head), items.size())
              : Suggestion.unknown("phase", head, names));
    }
  }

  private static String kindOf(@Nullable Tree phase) {
    return phase instanceof Fields fields
        ? fields.values().keySet().stream().findFirst().orElse("")
        : phase instanceof Text text ? text.orEmpty() : "";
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
