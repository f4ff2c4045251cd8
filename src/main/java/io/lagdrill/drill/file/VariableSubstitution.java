package io.lagdrill.drill.file;

import io.lagdrill.drill.file.YamlNode.Mapping;
import io.lagdrill.drill.file.YamlNode.Scalar;
import io.lagdrill.drill.file.YamlNode.Sequence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Substitutes environment variables into parsed scalars, so a value is never read as YAML. */
final class VariableSubstitution {
  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\$\\{|\\$\\{(?:([A-Za-z_]\\w*+)(?::-([^{}]*+))?})?");

  private VariableSubstitution() {}

  static String escape(String text) {
    return text.replace("${", "$${");
  }

  /** Returns the variables in a text, and whether each lacks a default. */
  static Map<String, Boolean> used(String text) {
    Map<String, Boolean> used = new HashMap<>();
    REFERENCE
        .matcher(text)
        .results()
        .filter(reference -> reference.group(1) != null)
        .forEach(reference ->
            used.merge(reference.group(1), reference.group(2) == null, Boolean::logicalOr));
    return used;
  }

  /** Edits maps and lists in place. */
  static YamlNode substitute(YamlNode tree, Map<String, String> environment) {
    if (tree instanceof Mapping fields) {
      fields.values().replaceAll((key, value) -> substitute(value, environment));
    } else if (tree instanceof Sequence list) {
      list.items().replaceAll(item -> substitute(item, environment));
    } else if (tree instanceof Scalar text && text.orEmpty().contains("${")) {
      return resolve(text, environment);
    }
    return tree;
  }

  private static Scalar resolve(Scalar text, Map<String, String> environment) {
    StringBuilder result = new StringBuilder();
    List<String> used = new ArrayList<>();
    Matcher reference = REFERENCE.matcher(text.orEmpty());
    while (reference.find()) {
      String name = reference.group(1);
      String value = "${";
      if (name != null) {
        value = environment.get(name);
        if (value != null && !value.isEmpty()) {
          used.add(name);
        } else if (reference.group(2) != null) {
          value = reference.group(2);
        } else if (value == null) {
          return unresolved(text, "the environment variable " + name + " is not set");
        }
      } else if (reference.group().equals("${")) {
        return unresolved(
            text, "write a variable as ${NAME} or ${NAME:-default}, and $${ for a plain ${");
      }
      reference.appendReplacement(result, Matcher.quoteReplacement(value));
      if (result.length() > YamlReader.MAX_BYTES) {
        return unresolved(text, "it is over 1MB with its variables");
      }
    }
    reference.appendTail(result);
    return new Scalar(result.isEmpty() ? null : result.toString(), text.position(), used, null);
  }

  private static Scalar unresolved(Scalar text, String why) {
    return new Scalar(text.value(), text.position(), List.of(), why);
  }
}
