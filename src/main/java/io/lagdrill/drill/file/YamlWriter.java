package io.lagdrill.drill.file;

import io.lagdrill.drill.file.YamlNode.Mapping;
import io.lagdrill.drill.file.YamlNode.Scalar;
import io.lagdrill.drill.file.YamlNode.Sequence;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/** Writes a {@link YamlNode} as text that reads back the same in any environment. */
final class YamlWriter {
  private YamlWriter() {}

  static String write(YamlNode tree) {
    return write(tree, VariableSubstitution::escape);
  }

  /** Writes a tree whose variables are left for the reader to substitute. */
  static String writeWithVariables(YamlNode tree) {
    return write(tree, text -> text);
  }

  private static String write(YamlNode tree, UnaryOperator<String> scalar) {
    DumperOptions options = new DumperOptions();
    options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    options.setSplitLines(false);
    options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
    // The reader takes numbers as text, so they need no quotes.
    Resolver textual =
        new Resolver() {
          @Override
          protected void addImplicitResolvers() {
            addImplicitResolver(Tag.MERGE, MERGE, "<");
            addImplicitResolver(Tag.NULL, NULL, "~nN\0");
            addImplicitResolver(Tag.NULL, EMPTY, null);
          }
        };
    LoaderOptions unused = new LoaderOptions();
    return new Yaml(new SafeConstructor(unused), new Representer(options), options, unused, textual)
        .dump(plain(tree, scalar));
  }

  private static Object plain(YamlNode tree, UnaryOperator<String> scalar) {
    if (tree instanceof Sequence list) {
      return list.items().stream().map(item -> plain(item, scalar)).collect(Collectors.toList());
    }
    if (tree instanceof Mapping fields) {
      Map<String, Object> map = new LinkedHashMap<>();
      fields.values().forEach((key, value) -> map.put(key, plain(value, scalar)));
      return map;
    }
    return scalar.apply(((Scalar) tree).orEmpty());
  }
}
