package io.lagdrill.drill.file;

import static java.util.stream.Collectors.joining;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.drill.KafkaSpec;
import io.lagdrill.drill.PostgresSpec;
import io.lagdrill.drill.file.YamlNode.Mapping;
import io.lagdrill.drill.file.YamlNode.Scalar;
import io.lagdrill.drill.file.YamlNode.Sequence;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;

/**
 * Decides between the sandbox and the team's servers. A section that lacks its address is refused,
 * so that an empty variable never turns a drill of production into one of a laptop.
 */
final class ServerAddresses {
  private static final String SANDBOX = "sandbox";
  private static final Map<String, String> KEYS = Map.of("kafka", "bootstrap", "postgres", "url");

  private ServerAddresses() {}

  static boolean isAddress(Type section, String key) {
    return (section == KafkaSpec.class || section == PostgresSpec.class) && KEYS.containsValue(key);
  }

  /** Removes each address that is the word {@code sandbox}, and reports a missing one. */
  static void resolve(Mapping root, ValidationErrors errors) {
    KEYS.forEach((name, key) -> {
      if (!(root.values().get(name) instanceof Mapping section)) {
        return;
      }
      YamlNode address = section.values().get(key);
      if (address instanceof Sequence list
          && list.items().stream().allMatch(Scalar.class::isInstance)) {
        address = joined(list);
        section.values().put(key, address);
      }
      if (section.text(key).strip().equalsIgnoreCase(SANDBOX)) {
        section.remove(key);
      } else if (address == null || (address instanceof Scalar text && text.orEmpty().isBlank())) {
        boolean misspelt =
            address == null
                && SpellingSuggester.nearest(key, section.values().keySet()).isPresent();
        if (!misspelt) {
          errors.add(
              address == null ? root.whereIs(name) : section.whereIs(key),
              "%s needs its \"%s\"; for the sandbox, leave the section out or write %s: sandbox"
                  .formatted(name, key, key));
        }
        errors.markBroken(name + "." + key);
      }
    });
  }

  /** Writes {@code sandbox} for each missing address, which reverses {@link #resolve}. */
  static void writeSandboxAddresses(Mapping root) {
    KEYS.forEach((name, key) -> {
      Mapping section = new Mapping(root.position());
      section.put(key, SANDBOX);
      section.values().putAll(root.section(name).values());
      root.values().put(name, section);
    });
  }

  private static Scalar joined(Sequence list) {
    List<Scalar> parts = list.items().stream().map(Scalar.class::cast).toList();
    return parts.stream()
        .filter(part -> part.unresolved() != null)
        .findFirst()
        .orElse(
            new Scalar(parts.stream().map(Scalar::orEmpty).collect(joining(",")), list.position()));
  }
}
