package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.file.Tree.Fields;
import io.lagdrill.drill.file.Tree.Items;
import io.lagdrill.drill.file.Tree.Text;
import io.lagdrill.unit.Typed;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns a {@link Tree} into the records that declare its {@link Setting}s. It never stops at a
 * mistake: it reports it and carries on with a stand-in, so the result is fit for use only when
 * there are no problems.
 */
final class Binder {
  /** A setting's place in the drill and its declaration. */
  record Slot(String path, Key key) {
    Slot child(Object name) {
      return new Slot(path + "." + name, key);
    }
  }

  private final Problems problems;
  private final Leaves leaves;
  private final Declared declared;

  Binder(Problems problems, Leaves leaves, Declared declared) {
    this.problems = problems;
    this.leaves = leaves;
    this.declared = declared;
  }

  Drill drill(Fields root) {
    problems.locate("", root.where());
    // A place for anchors, as in a Compose file.
    root.values().keySet().removeIf(key -> key.startsWith("x-"));
    Addresses.resolve(root, problems);
    return (Drill) section(Drill.class, root, "", "the drill", root.where());
  }

  private Object section(Class<?> type, Fields fields, String path, String name, Where at) {
    Map<String, Key> keys = Key.of(type);
    String prefix = path.isEmpty() ? "" : path + ".";
    for (String word : fields.values().keySet()) {
      if (!keys.containsKey(word)) {
        problems.add(fields.whereIs(word), unknown(word, fields, keys.keySet()));
        Suggestion.nearest(word.split("[:= ]", -1)[0], keys.keySet())
            .ifPresent(meant -> problems.markBroken(prefix + meant));
      }
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (Key key : keys.values()) {
      Slot slot = new Slot(prefix + key.name(), key);
      Tree tree = fields.values().get(key.name());
      Object value;
      if (tree != null
          && !tree.absent()
          && !(tree instanceof Text text && text.orEmpty().isBlank())) {
        problems.locate(slot.path, fields.whereIs(key.name()));
        value = bind(key.type(), tree, slot, fields.whereIs(key.name()));
      } else if (key.nullable()) {
        value = null;
      } else {
        if (key.required()) {
          if (!problems.isBroken(slot.path)) {
            problems.add(
                tree == null ? at : fields.whereIs(key.name()),
                "%s needs %s\"%s\""
                    .formatted(name, tree == null ? "" : "a value for ", key.name()));
          }
          problems.markBroken(slot.path);
        }
        String or = key.setting().or();
        value = bind(key.type(), new Text(or.isEmpty() ? null : or, at), slot, at);
      }
      if (value != null) {
        declared.put(slot.path, value);
      }
      values.add(value);
    }
    return Key.construct(type, values);
  }

  /** A key without a value may be the rest of a password, so it is shown only as far as is safe. */
  private static String unknown(String word, Fields fields, Set<String> known) {
    String head = word.split("[:= ]", -1)[0];
    if (!head.equals(word) && known.contains(head)) {
      return Typed.quote(head) + " needs a colon and a space after it";
    }
    boolean stray = requireNonNull(fields.values().get(word)).absent();
    if (stray && Suggestion.nearest(head, known).isEmpty()) {
      return "an unknown key without a value; inside {...}, a value with a comma needs quotes";
    }
    return Suggestion.unknown("key", stray ? head : word, known);
  }

  private Object bind(Type type, Tree tree, Slot slot, Where at) {
    Class<?> raw = Key.raw(type);
    if (raw == List.class) {
      return list(Key.element(type), tree, slot);
    }
    if (raw == Map.class) {
      return map(Key.element(type), fields(tree, slot, "names with their values"), slot);
    }
    if (raw == Phase.class) {
      return phase(tree, slot);
    }
    if (raw == Expectation.class && tree instanceof Text) {
      Fields claim = new Fields(tree.where());
      claim.put("that", tree.where(), tree);
      return section(raw, claim, slot.path, "an expectation", at);
    }
    if (Key.of(raw).isEmpty()) {
      return leaves.read(raw, tree, slot);
    }
    String name = slot.path.substring(slot.path.lastIndexOf('.') + 1);
    Fields fields = fields(tree, slot, "keys: " + String.join(", ", Key.of(raw).keySet()));
    return section(
        raw,
        fields,
        slot.path,
        name.matches("\\d+") ? "this entry of " + slot.key.name() : name,
        at);
  }

  private Fields fields(Tree tree, Slot slot, String wanted) {
    if (tree instanceof Fields fields) {
      return fields;
    }
    if (!tree.absent()) {
      problems.add(
          tree.where(),
          "%s: found %s; it takes %s"
              .formatted(slot.key.name(), tree instanceof Items ? "a list" : "one value", wanted));
      problems.markBroken(slot.path);
    }
    return new Fields(tree.where());
  }

  private List<Object> list(Type element, Tree tree, Slot slot) {
    List<Object> values = new ArrayList<>();
    for (Tree item : items(element, tree, slot)) {
      if (!item.absent()) {
        Slot child = slot.child(values.size());
        problems.locate(child.path, item.where());
        values.add(bind(element, item, child, item.where()));
      } else if (slot.key.setting().command()) {
        // Dropping an argument would shift the others.
        values.add("");
      }
    }
    return List.copyOf(values);
  }

  private List<Tree> items(Type element, Tree tree, Slot slot) {
    if (tree instanceof Items list) {
      return list.items();
    }
    if (tree.absent()) {
      return List.of();
    }
    boolean command = slot.key.setting().command();
    if (tree instanceof Text text && !command) {
      if (element != String.class || text.unresolved() != null) {
        return List.of(text);
      }
      return Arrays.stream(text.orEmpty().split(",", -1))
          .filter(part -> !part.isBlank())
          .<Tree>map(part -> new Text(part.strip(), text.where(), text.variables(), null))
          .toList();
    }
    problems.add(
        tree.where(),
        slot.key.name()
            + (command
                ? " takes a list, such as [systemctl, stop, app]; no shell splits it"
                : " takes a list; start each entry with \"- \""));
    problems.markBroken(slot.path);
    return List.of();
  }

  private Map<String, Object> map(Type element, Fields fields, Slot slot) {
    Map<String, Object> values = new LinkedHashMap<>();
    boolean sections = !Key.of(element).isEmpty();
    fields
        .values()
        .forEach(
            (name, tree) -> {
              Slot child = slot.child(name);
              Where at = fields.whereIs(name);
              problems.locate(child.path, at);
              if (element == String.class && !name.matches("[\\w.-]+")) {
                problems.add(
                    at,
                    "write each of Kafka's settings as NAME: VALUE, with a space after the colon");
              } else if (tree.absent() && !sections && name.contains(":")) {
                problems.add(at, "a colon needs a space after it");
              } else if (sections || !tree.absent()) {
                values.put(name, bind(element, tree, child, at));
              }
            });
    return Collections.unmodifiableMap(values);
  }

  private Object phase(Tree tree, Slot slot) {
    Map<String, Class<?>> kinds = Key.phases();
    Map<String, Tree> entry =
        tree instanceof Fields fields
            ? fields.values()
            : tree instanceof Text text
                ? Map.of(text.orEmpty(), new Text(null, text.where()))
                : Map.of();
    if (entry.size() == 1) {
      String word = entry.keySet().iterator().next();
      Class<?> kind = kinds.get(word);
      if (kind != null) {
        Fields fields =
            fields(
                requireNonNull(entry.get(word)),
                slot,
                "keys: " + String.join(", ", Key.of(kind).keySet()));
        return section(kind, fields, slot.path, word, tree.where());
      }
      problems.add(tree.where(), Suggestion.unknown("phase", word, kinds.keySet()));
    } else {
      problems.add(
          tree.where(),
          "a phase is one of %s, with its settings indented under it"
              .formatted(String.join(", ", kinds.keySet())));
    }
    problems.markBroken(slot.path);
    return section(Phase.Steady.class, new Fields(tree.where()), slot.path, "", tree.where());
  }
}
