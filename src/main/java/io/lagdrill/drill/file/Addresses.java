package io.lagdrill.drill.file;

import static java.util.stream.Collectors.joining;

import io.lagdrill.drill.KafkaSpec;
import io.lagdrill.drill.PostgresSpec;
import io.lagdrill.drill.file.Tree.Fields;
import io.lagdrill.drill.file.Tree.Items;
import io.lagdrill.drill.file.Tree.Text;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;

/**
 * Decides between the sandbox and the team's servers. A section that lacks its address is refused,
 * so that an empty variable never turns a drill of production into one of a laptop.
 */
final class Addresses {
  private static final String SANDBOX = "sandbox";
  private static final Map<String, String> KEYS = Map.of("kafka", "bootstrap", "postgres", "url");

  private Addresses() {}

  static boolean isAddress(Type section, String key) {
    return (section == KafkaSpec.class || section == PostgresSpec.class) && KEYS.containsValue(key);
  }

  /** Leaves an address out where it stands for the sandbox. */
  static void resolve(Fields root, Problems problems) {
    KEYS.forEach(
        (name, key) -> {
          if (!(root.values().get(name) instanceof Fields section)) {
            return;
          }
          Tree address = section.values().get(key);
          if (address instanceof Items list
              && list.items().stream().allMatch(Text.class::isInstance)) {
            address = joined(list);
            section.values().put(key, address);
          }
          if (section.text(key).strip().equalsIgnoreCase(SANDBOX)) {
            section.remove(key);
          } else if (address == null
              || (address instanceof Text text && text.orEmpty().isBlank())) {
            boolean misspelt =
                address == null && Suggestion.nearest(key, section.values().keySet()).isPresent();
            if (!misspelt) {
              problems.add(
                  address == null ? root.whereIs(name) : section.whereIs(key),
                  "%s needs its \"%s\"; for the sandbox, leave the section out or write %s: sandbox"
                      .formatted(name, key, key));
            }
            problems.markBroken(name + "." + key);
          }
        });
  }

  /** The reverse of {@link #resolve}. */
  static void spellOut(Fields root) {
    KEYS.forEach(
        (name, key) -> {
          Fields section = new Fields(root.where());
          section.put(key, SANDBOX);
          section.values().putAll(root.section(name).values());
          root.values().put(name, section);
        });
  }

  private static Text joined(Items list) {
    List<Text> parts = list.items().stream().map(Text.class::cast).toList();
    return parts.stream()
        .filter(part -> part.unresolved() != null)
        .findFirst()
        .orElse(new Text(parts.stream().map(Text::orEmpty).collect(joining(",")), list.where()));
  }
}
