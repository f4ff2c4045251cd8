package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.ColdStart;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.file.YamlNode.Mapping;
import io.lagdrill.drill.file.YamlNode.Scalar;
import io.lagdrill.drill.file.YamlNode.Sequence;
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
 * Binds a {@link YamlNode} to the records that declare its {@link Setting}s. It reports each
 * mistake and carries on with a placeholder, so the result is usable only if there were no errors.
 */
final class DrillBinder {
  /** A setting's place in the drill and its declaration. */
  record Slot(SettingPath setting, SettingKey key) {
    String path() {
      return setting.dotted();
    }

    Slot child(Object name) {
      return new Slot(setting.entry(name), key);
    }
  }

  private final ValidationErrors errors;
  private final ScalarBinder scalars;
  private final SymbolTable symbols;

  DrillBinder(ValidationErrors errors, ScalarBinder scalars, SymbolTable symbols) {
    this.errors = errors;
    this.scalars = scalars;
    this.symbols = symbols;
  }

  /** Returns whether a path is in an {@code x-} block, which holds anchors as in a Compose file. */
  static boolean isExtension(String path) {
    return path.startsWith("x-");
  }

  Drill drill(Mapping root) {
    errors.locate("", root.position());
    root.values().keySet().removeIf(DrillBinder::isExtension);
    ServerAddresses.resolve(root, errors);
    MirroredWorkload.allowNoRate(root);
    return (Drill) section(Drill.class, root, SettingPath.ROOT, "the drill", root.position());
  }

  private Object section(
      Class<?> type, Mapping fields, SettingPath path, String name, SourcePosition at) {
    Map<String, SettingKey> keys = SettingKey.of(type);

    for (String word : fields.values().keySet()) {
      if (!keys.containsKey(word)) {
        errors.add(fields.whereIs(word), unknown(word, fields, keys.keySet()));
        SpellingSuggester.nearest(word.split("[:= ]", -1)[0], keys.keySet())
            .ifPresent(intended -> errors.markBroken(path.dottedChild(intended)));
      }
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (SettingKey key : keys.values()) {
      Slot slot = new Slot(path.child(key), key);
      YamlNode tree = fields.values().get(key.name());
      Object value;
      if (tree != null
          && !tree.absent()
          && !(tree instanceof Scalar text && text.orEmpty().isBlank())) {
        errors.locate(slot.path(), fields.whereIs(key.name()));
        value = bind(key.type(), tree, slot, fields.whereIs(key.name()));
      } else if (key.nullable()) {
        value = null;
      } else {
        if (key.required()) {
          if (!errors.isBroken(slot.path())) {
            errors.add(
                tree == null ? at : fields.whereIs(key.name()),
                "%s needs %s\"%s\""
                    .formatted(name, tree == null ? "" : "a value for ", key.name()));
          }
          errors.markBroken(slot.path());
        }
        String defaultValue = key.setting().defaultValue();
        value =
            bind(
                key.type(), new Scalar(defaultValue.isEmpty() ? null : defaultValue, at), slot, at);
      }
      if (value != null) {
        symbols.put(slot.path(), value);
      }
      values.add(value);
    }
    return SettingKey.construct(type, values);
  }

  /**
   * Describes an unknown key. One without a value may be the rest of a password, so it is shown
   * only as far as is safe.
   */
  private static String unknown(String word, Mapping fields, Set<String> known) {
    String head = word.split("[:= ]", -1)[0];
    if (!head.equals(word) && known.contains(head)) {
      return UnitParser.quote(head) + " needs a colon and a space after it";
    }
    boolean valueless = requireNonNull(fields.values().get(word)).absent();
    if (valueless && SpellingSuggester.nearest(head, known).isEmpty()) {
      return "an unknown key without a value; inside {...}, a value with a comma needs quotes";
    }
    return SpellingSuggester.unknown("key", valueless ? head : word, known);
  }

  private Object bind(Type type, YamlNode tree, Slot slot, SourcePosition at) {
    Class<?> raw = SettingKey.raw(type);
    if (raw == List.class) {
      return list(SettingKey.element(type), tree, slot);
    }
    if (raw == Map.class) {
      return map(SettingKey.element(type), fields(tree, slot, "names with their values"), slot);
    }
    if (raw == ColdStart.class && tree instanceof Sequence) {
      return new ColdStart(
          ColdStart.Mode.COMMAND,
          list(String.class, tree, slot).stream().map(String.class::cast).toList());
    }
    if (raw == Phase.ConsumersByGroup.class && tree instanceof Mapping groups) {
      Map<String, Phase.Consumers> named = new LinkedHashMap<>();
      map(raw, groups, slot)
          .forEach((group, one) -> named.put(group, ((Phase.ConsumersByGroup) one).others()));
      return new Phase.ConsumersByGroup(Collections.unmodifiableMap(named), Phase.Consumers.PAUSED);
    }
    if (raw == Phase.class) {
      return phase(tree, slot);
    }
    if (raw == Expectation.class && tree instanceof Scalar) {
      Mapping claim = new Mapping(tree.position());
      claim.put("that", tree.position(), tree);
      return section(raw, claim, slot.setting, "an expectation", at);
    }
    if (SettingKey.of(raw).isEmpty()) {
      return scalars.read(raw, tree, slot);
    }
    String name = slot.path().substring(slot.path().lastIndexOf('.') + 1);
    Mapping fields = fields(tree, slot, "keys: " + String.join(", ", SettingKey.of(raw).keySet()));
    return section(
        raw,
        fields,
        slot.setting,
        name.matches("\\d+") ? "this entry of " + slot.key.name() : name,
        at);
  }

  private Mapping fields(YamlNode tree, Slot slot, String wanted) {
    if (tree instanceof Mapping fields) {
      return fields;
    }
    if (!tree.absent()) {
      errors.add(
          tree.position(),
          "%s: found %s; it takes %s"
              .formatted(
                  slot.key.name(), tree instanceof Sequence ? "a list" : "one value", wanted));
      errors.markBroken(slot.path());
    }
    return new Mapping(tree.position());
  }

  private List<Object> list(Type element, YamlNode tree, Slot slot) {
    List<Object> values = new ArrayList<>();
    for (YamlNode item : items(element, tree, slot)) {
      if (!item.absent()) {
        Slot child = slot.child(values.size());
        errors.locate(child.path(), item.position());
        values.add(bind(element, item, child, item.position()));
      } else if (slot.key.isCommand()) {
        // Dropping an argument would shift the others.
        values.add("");
      }
    }
    return List.copyOf(values);
  }

  private List<YamlNode> items(Type element, YamlNode tree, Slot slot) {
    if (tree instanceof Sequence list) {
      return list.items();
    }
    if (tree.absent()) {
      return List.of();
    }
    boolean command = slot.key.isCommand();
    if (tree instanceof Scalar text && !command) {
      if (element != String.class || text.unresolved() != null) {
        return List.of(text);
      }
      return Arrays.stream(text.orEmpty().split(",", -1))
          .filter(part -> !part.isBlank())
          .<YamlNode>map(part -> new Scalar(part.strip(), text.position(), text.variables(), null))
          .toList();
    }
    errors.add(
        tree.position(),
        slot.key.name()
            + (command
                ? " takes a list, such as [systemctl, stop, app]; no shell splits it"
                : " takes a list; start each entry with \"- \""));
    errors.markBroken(slot.path());
    return List.of();
  }

  private Map<String, Object> map(Type element, Mapping fields, Slot slot) {
    Map<String, Object> values = new LinkedHashMap<>();
    boolean sections = !SettingKey.of(element).isEmpty();
    fields
        .values()
        .forEach((name, tree) -> {
          Slot child = slot.child(name);
          SourcePosition at = fields.whereIs(name);
          errors.locate(child.path(), at);
          if (element == String.class && !name.matches("[\\w.-]+")) {
            errors.add(
                at, "write each of Kafka's settings as NAME: VALUE, with a space after the colon");
          } else if (tree.absent() && !sections && name.contains(":")) {
            errors.add(at, "a colon needs a space after it");
          } else if (element == Phase.ConsumersByGroup.class && tree instanceof Mapping) {
            errors.add(at, "consumers: a group takes paused, stopped, running or a rate");
          } else if (sections || !tree.absent()) {
            values.put(name, bind(element, tree, child, at));
          }
        });
    return Collections.unmodifiableMap(values);
  }

  private Object phase(YamlNode tree, Slot slot) {
    Map<String, Class<?>> kinds = SettingKey.phases();
    Map<String, YamlNode> entry =
        tree instanceof Mapping fields
            ? fields.values()
            : tree instanceof Scalar text
                ? Map.of(text.orEmpty(), new Scalar(null, text.position()))
                : Map.of();
    if (entry.size() == 1) {
      String word = entry.keySet().iterator().next();
      Class<?> kind = SettingKey.recordedPhases().get(word);
      if (kind != null) {
        Mapping fields =
            fields(
                requireNonNull(entry.get(word)),
                slot,
                "keys: " + String.join(", ", SettingKey.of(kind).keySet()));
        return section(kind, fields, slot.setting, word, tree.position());
      }
      errors.add(tree.position(), SpellingSuggester.unknown("phase", word, kinds.keySet()));
    } else {
      errors.add(
          tree.position(),
          "a phase is one of %s, with its settings indented under it"
              .formatted(String.join(", ", kinds.keySet())));
    }
    errors.markBroken(slot.path());
    return section(
        Phase.Steady.class, new Mapping(tree.position()), slot.setting, "", tree.position());
  }
}
